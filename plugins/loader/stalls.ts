// A tool, command or reply may rightly take hours, so it has no time limit. But when the process has
// nothing left to wait for, one that is still running never will finish, and can be failed.
import { SkeinError } from "../../core/index.ts";

/** For work to wind up by itself after an interrupt. */
const GRACE_MS = 1_000;

/** How to fail each piece of work that is under way. */
const running = new Set<() => void>();

/** Without this, the runtime would end the process in the middle of the turn. */
export function failStalledWork(): void {
  process.on("beforeExit", () => {
    // The latest first, since it may be what the others wait for.
    const latest = [...running].at(-1);
    if (latest) setImmediate(latest);
  });
}

/** Also gives up on work that ignores its signal, which would otherwise hold a surface for ever. */
export async function unlessStalled<T>(
  plugin: string,
  work: () => T,
  signal?: AbortSignal,
): Promise<Awaited<T>> {
  const { promise: stalled, reject } = Promise.withResolvers<never>();
  const what = `Plugin "${plugin}" was waiting for something that can never happen.`;
  const fail = (): void => reject(new SkeinError("failed", what));
  let grace: Timer | undefined;
  const giveUp = (): void => {
    grace = setTimeout(reject, GRACE_MS, signal?.reason);
  };
  running.add(fail);
  signal?.addEventListener("abort", giveUp);
  try {
    return await Promise.race([work(), stalled]);
  } finally {
    running.delete(fail);
    signal?.removeEventListener("abort", giveUp);
    clearTimeout(grace);
  }
}
