import type { Session } from "../../core/index.ts";

/**
 * One format of `session export`.
 *
 * @example
 * host.register("exporter", {
 *   name: "txt",
 *   mediaType: "text/plain",
 *   async *render(session) { yield titleOf(session.state); },
 * });
 */
export interface Exporter {
  /** The value of `--format`, and the extension of its files. */
  name: string;
  mediaType: string;
  /** The document, piece by piece, so that a session of any size fits in memory. */
  render(session: Session): AsyncIterable<string>;
}

declare module "../../core/host/events.ts" {
  interface Registry {
    exporter: Exporter;
  }
}
