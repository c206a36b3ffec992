// The call that waits for a decision. Several are put one at a time.
import { spelledOut } from "../../render/text.ts";
import { request, sessionPath } from "./client.ts";
import { byId, element, fill, fromServer } from "./dom.ts";
import type { Approval, Shape } from "./shapes.ts";
import { attempt } from "./tasks.ts";

type Decide = (decision: Shape<"Decision">) => void;

export function showApprovals(id: string, [next]: Approval[], onDecided: () => void): void {
  const box = byId("approvals");
  if (box.dataset.id === (next?.approval_id ?? "")) return;
  box.dataset.id = next?.approval_id ?? "";
  // Focus never moves onto a card, where a key meant for the prompt could approve something.
  if (box.contains(document.activeElement)) byId("prompt").focus();
  const decide: Decide = (body) =>
    attempt(() =>
      request(sessionPath(id, `/approvals/${next?.approval_id}`), { body }).finally(onDecided),
    );
  fill(box, next && card(next, decide));
}

function card({ name, reason, scope, html = "" }: Approval, decide: Decide): HTMLElement {
  const why = element("input", {
    placeholder: "Or say what to do instead",
    ariaLabel: "What to do instead",
    onkeydown: ({ key, isComposing }) => void (key === "Enter" && !isComposing && deny()),
  });
  const deny = (): void => decide({ decision: "deny", reason: why.value.trim() || undefined });
  const allow = (decision: "once" | "session") => () => decide({ decision });
  return element(
    "section",
    { className: "approval", ariaLabel: "Approval" },
    element("header", {}, element("b", {}, `Allow ${name}?`), " ", spelledOut(reason)),
    element("div", { className: "proposal" }, fromServer(html)),
    element(
      "p",
      { className: "choices" },
      element("button", { className: "primary", onclick: allow("once") }, "Allow once"),
      element("button", { onclick: allow("session") }, "Allow for this session"),
      why,
      element("button", { onclick: deny }, "Deny"),
    ),
    element("small", {}, `For this session means: ${spelledOut(scope)}`),
  );
}
