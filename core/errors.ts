/** Surfaces map these to exit codes and HTTP statuses. */
export type ErrorCode = "usage" | "not_found" | "busy" | "failed";

/** An error written for the user: what happened, to what, and what to do. Shown with no stack. */
export class SkeinError extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** Who holds a session's lock. For display only: the lock itself decides. */
export interface Holder {
  surface: string;
  pid: number;
  /** Set when the holder may be on another machine. */
  host?: string;
}

export class BusyError extends SkeinError {
  constructor(
    id: string,
    readonly holder?: Holder,
  ) {
    const where = holder?.host ? ` on ${holder.host}` : "";
    const who = holder ? `${holder.surface} (pid ${holder.pid}${where})` : "another window";
    super(
      "busy",
      `Session ${id} is busy in ${who}: wait for that turn to end, or fork the session.`,
    );
  }
}

/**
 * Why a model call failed. `transient` is retried with backoff. `overflow`, `reasoning` and
 * `attachment` can be mended by an edit to the context. `fatal` ends the turn.
 */
export type FailureKind = "transient" | "overflow" | "reasoning" | "attachment" | "fatal";

export class ProviderError extends SkeinError {
  constructor(
    readonly kind: FailureKind,
    message: string,
    /** The wait that the provider asked for, and the window and prompt size that an overflow named. */
    readonly hints: { retryAfterMs?: number; window?: number; tokens?: number } = {},
  ) {
    super("failed", message);
  }
}

/** The message of anything that was thrown. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
