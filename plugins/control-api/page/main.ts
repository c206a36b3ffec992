// The page's entry: signs in, then shows whatever the address names.
import { json } from "./client.ts";
import { addressComposer, giveBack, type Recipient, startComposer } from "./composer.ts";
import { byId } from "./dom.ts";
import { showEmptyHeader } from "./header.ts";
import { onKey } from "./keys.ts";
import { addressOf, currentPlace } from "./place.ts";
import { startSearch } from "./search.ts";
import { refreshList } from "./session-list.ts";
import { SessionView } from "./session-view.ts";
import type { Shape } from "./shapes.ts";
import { linkCode, signIn } from "./sign-in.ts";
import { showError } from "./tasks.ts";

const TICK_MS = 3_000;

let view: SessionView | undefined;

/** A session is created only with its first prompt, so that looking around leaves none behind. */
const newSession: Recipient = {
  id: "",
  async send(text) {
    const workspace = byId<HTMLInputElement>("workspace").value.trim() || undefined;
    const { id } = await json<Shape<"Session">>("/page/sessions", { body: { workspace } });
    history.pushState(null, "", addressOf(id));
    navigate();
    await view?.send(text).catch((error) => {
      giveBack(id, text);
      showError(error);
    });
  },
};

function navigate(): void {
  const place = currentPlace();
  byId("app").dataset.view = place.view;
  if (place.view !== "session" || place.id !== view?.id) {
    view?.close();
    showError("");
    view = place.view === "session" ? new SessionView(place.id) : undefined;
    if (!view) showEmptyHeader("New session");
    addressComposer(view ?? newSession);
  }
  if (place.view === "session" && place.seq !== undefined) view?.reveal(place.seq);
  else if (!matchMedia("(pointer: coarse)").matches) byId("prompt").focus();
  refreshList();
}

// A new link pasted into this tab changes only the fragment, which loads nothing by itself.
addEventListener("hashchange", () => linkCode() && location.reload());
await signIn();
addEventListener("signed-out", () => location.reload());
addEventListener("hashchange", () => linkCode() ?? navigate());
addEventListener("keydown", onKey);
// Not in `navigate`: the link that was picked may be to where the page is already.
addEventListener("click", ({ target }) => {
  if (target instanceof Element && target.closest("nav a"))
    byId("app").classList.remove("searching");
});
byId("app").hidden = false;
startComposer();
startSearch();
navigate();
setInterval(() => {
  view?.tick();
  if (!document.hidden) refreshList();
}, TICK_MS);
