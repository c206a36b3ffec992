export interface Files {
  /** The files that git would not ignore, a folder's at a time, as paths from the workspace. */
  list(workspace: string, signal: AbortSignal): AsyncIterable<string[]>;
}

declare module "../../core/host/events.ts" {
  interface Services {
    /** @internal */
    files: Files;
  }
}
