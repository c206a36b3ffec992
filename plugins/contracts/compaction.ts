import type { Session } from "../../core/index.ts";

export interface Gauge {
  /** The size of the next prompt. */
  tokens: number;
  /** The model's input budget. */
  budget: number;
}

export interface Pressure {
  /** Quick enough to call on every draw. `undefined` while the session has no model. */
  measure(session: Session): Gauge | undefined;
}

declare module "../../core/host/events.ts" {
  interface Services {
    pressure: Pressure;
  }
}
