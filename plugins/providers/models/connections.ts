// What `skein setup` asks of the models plugin. It is no contract, so other plugins do not see it.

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

declare module "../../../core/host/events.ts" {
  interface Services {
    connections: Connections;
  }
}
