export interface OfferedModel {
  /** `PROVIDER/MODEL`. */
  name: string;
  context_window?: number;
}

/** Asks the configured providers what they offer. */
export interface ModelDirectory {
  /** A provider that cannot be asked is reported as a notice and left out. */
  list(options?: { provider?: string; signal?: AbortSignal }): Promise<OfferedModel[]>;
}

declare module "../../core/host/events.ts" {
  interface Services {
    modelDirectory: ModelDirectory;
  }
}
