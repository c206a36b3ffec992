// A unified diff, coloured line by line.
import { html, type Markup } from "./markup.ts";

type Kind = "file" | "hunk" | "added" | "removed" | "kept";

interface DiffLine {
  kind: Kind;
  text: string;
}

export function isDiff(text: string): boolean {
  return /^@@ -\d+(?:,\d+)? \+\d+(?:,\d+)? @@/m.test(text);
}

export function diffBlock(diff: string): Markup {
  const lines = classify(diff).map(
    ({ kind, text }) => html`<span class="${kind}">${text}\n</span>`,
  );
  return html`<pre class="diff"><code>${lines}</code></pre>`;
}

/** `+3 −1`. */
export function diffSize(diff: string): Markup {
  const lines = classify(diff);
  const total = (wanted: Kind): number => lines.filter(({ kind }) => kind === wanted).length;
  return html`<ins>+${total("added")}</ins> <del>−${total("removed")}</del>`;
}

function classify(diff: string): DiffLine[] {
  // Inside a hunk, `--- x` is a removed line that began with two dashes.
  let inHunk = !isDiff(diff);
  return diff
    .replace(/\n$/, "")
    .split("\n")
    .map((text) => {
      inHunk ||= text.startsWith("@@");
      if (!inHunk) return { kind: "file", text };
      if (text.startsWith("@@")) return { kind: "hunk", text };
      if (text.startsWith("+")) return { kind: "added", text };
      return { kind: text.startsWith("-") ? "removed" : "kept", text };
    });
}
