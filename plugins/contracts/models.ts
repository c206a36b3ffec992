import type { Model } from "../../core/index.ts";

export interface OfferedModel {
  /** `PROVIDER/MODEL`. */
  name: string;
  context_window?: number;
}

/** Asks the configured providers what they offer. */
export interface ModelDirectory {
  /** One that cannot be asked is left out with a notice or, if it was named, throws. */
  list(options?: { provider?: string; signal?: AbortSignal }): Promise<OfferedModel[]>;
}

/** How to reach a provider. None of it is ever recorded. */
export interface Endpoint {
  /** The NAME of `[providers.NAME]`. */
  provider: string;
  /** With no slash at its end. */
  base_url?: string;
  api_key?: string;
  /** Where the key is, or would be, taken from: a variable's name or a file's path. */
  key_source?: string;
  headers: Readonly<Record<string, string>>;
  /** How long a reply may stay silent. */
  timeout_seconds: number;
}

/** For adapters, which ask in `stream` with `model.provider`. */
export interface Endpoints {
  /** Throws a usage error when there is no such provider. */
  of(provider: string): Endpoint;
  /** Corrects `models.limits` with the window that an overflow named. Call it before throwing. */
  overflowed(model: Model, window: number): void;
}

/** A provider that `skein setup` can offer. */
export interface KnownProvider {
  provider: string;
  label: string;
  /** A `vendor` needs a key, a `local` server an address, and a `custom` one is in the config. */
  kind: "vendor" | "local" | "custom";
  base_url?: string;
  /** Set when it has a key. One from the environment would win over any that is typed. */
  key?: { source: string; from_environment: boolean };
  /** The model to suggest, as `PROVIDER/MODEL`. */
  model?: string;
}

/** What the user has entered. What is left out stays as it is. */
export interface Connection {
  provider: string;
  api?: string;
  base_url?: string;
  api_key?: string;
}

/** A connection that is in force in this process. Disposing of it unsaved takes it back. */
export interface Trial extends Disposable {
  /** Sends one short request, outside any session, and gives the reply. */
  test(model: string, signal: AbortSignal): Promise<string>;
  /** Stores the connection, with this as the default model. Gives the files written. */
  save(model: string): string[];
}

export interface Connections {
  known(): KnownProvider[];
  /** Throws a usage error when the connection could not work. */
  tryOut(connection: Connection): Promise<Trial>;
}

declare module "../../core/host/events.ts" {
  interface Services {
    modelDirectory: ModelDirectory;
    endpoints: Endpoints;
    connections: Connections;
  }
}
