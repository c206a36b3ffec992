// Markdown from a model, as HTML that can neither run nor load anything.
import { inert } from "../text.ts";
import { Markup } from "./markup.ts";

/** Raw HTML is shown as the text that it is. */
export const NO_RAW_HTML = { noHtmlBlocks: true, noHtmlSpans: true } as const;

/** A relative link would lead into whatever serves the page, so it is no link either. */
const FOLLOWABLE = /^(?:https?:\/\/|mailto:)/i;

const disarm = new HTMLRewriter()
  .on("a", {
    element(link) {
      if (!FOLLOWABLE.test(link.getAttribute("href") ?? "")) link.removeAndKeepContent();
      link.setAttribute("target", "_blank").setAttribute("rel", "noopener noreferrer");
    },
  })
  // Loading an image would tell its server whatever the model put in the address.
  .on("img", {
    element(image) {
      // Attributes come back as they were written, so they are escaped already.
      const words = [image.getAttribute("alt"), image.getAttribute("src")?.slice(0, 200)];
      const label = words.filter(Boolean).join(", ");
      image.replace(`<span class="unloaded">Image: ${label}</span>`, { html: true });
    },
  });

export function markdown(text: string): Markup {
  const rendered = Bun.markdown.html(inert(text), { ...NO_RAW_HTML, autolinks: true });
  return new Markup(/<(?:a|img) /.test(rendered) ? disarm.transform(rendered) : rendered);
}
