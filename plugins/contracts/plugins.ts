import type { Session } from "../../core/index.ts";

declare module "../../core/host/events.ts" {
  interface Events {
    /** Every plugin is in place: at the start, and again after `/reload`, which gives its session. */
    "plugins.loaded": { session?: Session };
  }
}
