import type { Choices } from "../../core/index.ts";

export interface Roles {
  list(): Promise<{ name: string; description?: string }[]>;
  /** What taking a role on chooses. An unknown one throws a usage error that lists the others. */
  choices(name: string): Promise<Choices>;
}

/** The state key `tasks` holds a list of these. */
export type Task = {
  id: number;
  text: string;
  status: "open" | "in_progress" | "done" | "dropped";
};

declare module "../../core/host/events.ts" {
  interface Services {
    /** @internal */
    roles: Roles;
  }
}
