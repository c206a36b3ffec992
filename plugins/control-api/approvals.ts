import type { Approval, Decision, User } from "../../core/index.ts";
import { ApiError } from "./errors.ts";
import type { ApprovalEvent } from "./events.ts";

/** A waiting turn holds the session's lock, so it must not wait for ever for someone who left. */
const PATIENCE_MS = 10 * 60_000;

export interface Audience {
  announce(approval: ApprovalEvent): void;
  /** Whether any client has a stream open. */
  attended(): boolean;
  /** Ends the turn. Denying would let it carry on, crippled, with nobody watching. */
  abandon(): void;
}

/** Stands for the clients in a turn: any of them may answer. Other questions go unanswered. */
export class Approvals implements User {
  #pending = new Map<string, { event: ApprovalEvent; settle(decision: Decision): void }>();

  constructor(
    private readonly audience: Audience,
    private readonly patienceMs: number = PATIENCE_MS,
  ) {}

  pending(): ApprovalEvent[] {
    return [...this.#pending.values()].map(({ event }) => event);
  }

  decide(id: string, decision: Decision): void {
    const waiting = this.#pending.get(id);
    if (!waiting) {
      const why = "It was decided already, or its turn has ended.";
      throw new ApiError("not_found", `No approval with that id is waiting. ${why}`);
    }
    waiting.settle(decision);
  }

  // Arrow functions, so that a sub-agent's wrapper may pass them on alone.
  approve = (approval: Approval, signal?: AbortSignal): Promise<Decision> => {
    if (signal?.aborted) return Promise.resolve({ allow: false });
    const { promise, resolve } = Promise.withResolvers<Decision>();
    const event = eventOf(approval);
    const timer = setInterval(() => {
      if (!this.audience.attended()) this.audience.abandon();
    }, this.patienceMs);
    const refuse = (): void => settle({ allow: false });
    const settle = (decision: Decision): void => {
      clearInterval(timer);
      signal?.removeEventListener("abort", refuse);
      this.#pending.delete(event.approval_id);
      resolve(decision);
    };
    signal?.addEventListener("abort", refuse);
    this.#pending.set(event.approval_id, { event, settle });
    this.audience.announce(event);
    return promise;
  };
  confirm = async (): Promise<boolean> => false;
  select = async (): Promise<undefined> => undefined;
  input = async (): Promise<undefined> => undefined;
}

function eventOf({ call, reason, scope, preview }: Approval): ApprovalEvent {
  return {
    type: "approval",
    // Providers reuse call ids, and a late answer must never approve a later call.
    approval_id: crypto.randomUUID(),
    call_id: call.id,
    name: call.name,
    arguments: call.arguments,
    reason,
    scope,
    preview,
  };
}
