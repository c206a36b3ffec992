import type { StandardSchema, User } from "../../core/index.ts";

export interface Config {
  /** The profile's name, `default` for the home itself. */
  readonly profile: string;
  /** The profile's folder, which may not exist yet. */
  readonly home: string;
  /** The profile's `config.toml`, which may not exist. */
  readonly file: string;
  /** The workspace whose `.skein/` folder is trusted and in force, if one is. */
  readonly workspace: string | undefined;
  /**
   * A top-level setting or table, or `undefined` when it is not set. A bad one throws a usage
   * error that names the file and the key. Read in `setup`: a key that no plugin has read by the
   * end of the start is reported as unknown.
   */
  read<T>(key: string, schema: StandardSchema<T>): T | undefined;
  /** @internal Whether any file sets this top-level key, so that its schema is worth loading. */
  has(key: string): boolean;
  /** @internal As `read`, but file by file, the profile's first: for settings that add up. */
  readEach<T>(key: string, schema: StandardSchema<T>): Layer<T>[];
  /**
   * Reads the files again, for this workspace. `user` is asked about content not yet trusted.
   * @internal
   */
  reload(options: { workspace: string; user?: User }): Promise<void>;
  /** @internal Whether the user has trusted any workspace at all. */
  trustsAny(): boolean;
  /** @internal The top-level keys that nothing has read. */
  unread(): { file: string; key: string }[];
}

/** What one config file says. */
export interface Layer<T> {
  file: string;
  /** Set when the file is this workspace's, not the profile's. */
  workspace?: string;
  value: T;
}

/** One part of `skein doctor`. */
export interface Check {
  name: string;
  run(signal: AbortSignal): Promise<Finding[]>;
}

export interface Finding {
  status: "ok" | "warning" | "error";
  text: string;
  /** How to mend it. */
  advice?: string;
}

declare module "../../core/host/events.ts" {
  interface Services {
    config: Config;
  }
  interface Registry {
    check: Check;
  }
}
