// Running the page's asynchronous work, and showing what goes wrong.
import { byId } from "./dom.ts";

export function showError(error: unknown): void {
  if (error instanceof DOMException && error.name === "AbortError") return;
  byId("error").textContent = error instanceof Error ? error.message : String(error);
}

/** For something that the user asked for: its failure replaces the one before. */
export function attempt(work: () => Promise<unknown>): void {
  showError("");
  work().catch(showError);
}

/**
 * One run at a time, and one more if asked meanwhile, so the last answer is never stale. For
 * refreshing in the background: a failure leaves what is shown, and the next call tries again.
 */
export function coalesced(work: () => Promise<unknown>, pauseMs = 50): () => void {
  let running = false;
  let again = false;
  const run = async (): Promise<void> => {
    again = running;
    if (running) return;
    running = true;
    await work().catch(() => undefined);
    await new Promise((resolve) => setTimeout(resolve, pauseMs));
    running = false;
    if (again) void run();
  };
  return () => void run();
}
