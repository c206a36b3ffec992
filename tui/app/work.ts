// What the user has sent: the turn and the command that are running, and the lines that wait.
import {
  BusyError,
  type Host,
  messageOf,
  type Session,
  type Turn,
  type User,
} from "../../core/index.ts";
import type { Outcome, Progress } from "../../plugins/contracts/index.ts";
import { duration } from "../view/status.ts";
import { isCommand, itemOf, outcomeOf, type PickSession, SURFACE } from "./commands.ts";
import type { Conversation } from "./conversation.ts";

/** A turn this long says how long it took. */
const LONG_TURN_MS = 20_000;
const NOT_IN_A_TURN = "That cannot run during a turn. Wait for it to end, or press Esc.";

/** What running a line needs of the rest of the TUI. */
export interface Desk {
  readonly user: User;
  conversation(): Conversation;
  switchTo(session: Session): Promise<void>;
  pick: PickSession;
  /** Puts text back in the editor. */
  giveBack(lines: readonly string[]): void;
  quit(): void;
  changed(): void;
}

export interface Job {
  label: string;
  since: number;
  progress?: Progress;
  abort: AbortController;
  done: Promise<void>;
}

export class Work {
  turn: (Job & { handle?: Turn }) | undefined;
  command: Job | undefined;
  /** In order. Commands run beside a turn, but nothing overtakes a command. */
  #waiting: string[] = [];

  constructor(
    private readonly host: Host,
    private readonly desk: Desk,
  ) {}

  /** Every line that is not yet recorded or running, the oldest first. */
  get queued(): string[] {
    return [...(this.turn?.handle?.queued ?? []), ...this.#waiting];
  }

  get busy(): boolean {
    return this.turn !== undefined || this.command !== undefined;
  }

  submit(line: string): void {
    this.#waiting.push(line);
    this.#advance();
  }

  takeBack(): string | undefined {
    return this.#waiting.pop() ?? this.turn?.handle?.unsteer();
  }

  /** Stops the command if one runs, and else the turn. */
  interrupt(): void {
    (this.command ?? this.turn)?.abort.abort();
  }

  /** Stops everything, and resolves once it is recorded. */
  async stop(): Promise<void> {
    const jobs = [this.command, this.turn];
    for (const job of jobs) job?.abort.abort();
    await Promise.all(jobs.map((job) => job?.done));
  }

  #advance(): void {
    while (!this.command) {
      const [line] = this.#waiting;
      if (line === undefined) break;
      if (isCommand(this.host, line)) this.#runCommand(line);
      else if (!this.turn) this.#runTurn(line);
      else if (!this.turn.handle?.steer(line)) break;
      this.#waiting.shift();
    }
    this.desk.changed();
  }

  /** `work` resolves to false when it was cut short. What waits is then given back, not sent. */
  #begin(slot: "turn" | "command", label: string, work: (job: Job) => Promise<boolean>): void {
    const { promise: done, resolve } = Promise.withResolvers<void>();
    const job: Job = { label, since: performance.now(), abort: new AbortController(), done };
    this[slot] = job;
    // Begun a moment later, so that the caller has first taken the line off the queue.
    void Promise.resolve(job)
      .then(work)
      .then((finished) => {
        this[slot] = undefined;
        if (!finished || job.abort.signal.aborted) this.desk.giveBack(this.#waiting.splice(0));
        void this.desk.conversation().catchUp();
        resolve();
        this.#advance();
      });
  }

  #runTurn(prompt: string): void {
    const conversation = this.desk.conversation();
    const { maxSteps } = this.host.use("invocation").flags;
    this.#begin("turn", "Working", async (job) => {
      const options = { prompt, user: this.desk.user, signal: job.abort.signal, maxSteps };
      const handle = await conversation.session.start(options).catch((error) => {
        conversation.note("error", messageOf(error));
        this.#waiting.unshift(prompt);
      });
      if (!handle) return false;
      Object.assign(job, { handle });
      this.#advance();
      const { status, error } = await handle.result;
      const took = performance.now() - job.since;
      // The record has said so already, unless the error was that it could not be written.
      if (error) conversation.note("error", error);
      if (status === "ok" && took >= LONG_TURN_MS)
        conversation.note("info", `Took ${duration(took)}.`);
      this.#waiting.unshift(...handle.queued);
      return status === "ok";
    });
  }

  #runCommand(line: string): void {
    const { user, pick } = this.desk;
    const { session, workspace } = this.desk.conversation();
    this.#begin("command", line.startsWith("!") ? "Running" : line.trim(), async (job) => {
      const { signal } = job.abort;
      const progress = (made: Progress): void => void Object.assign(job, { progress: made });
      const context = { session, workspace, user, signal, progress, surface: SURFACE };
      try {
        await this.#apply(line, await outcomeOf(this.host, line, context, pick), signal);
        return true;
      } catch (error) {
        const conversation = this.desk.conversation();
        const busy = error instanceof BusyError;
        if (signal.aborted) conversation.note("warning", "Interrupted.");
        else if (busy && this.turn) conversation.note("warning", NOT_IN_A_TURN);
        else conversation.note("error", messageOf(error));
        if (busy) this.#waiting.unshift(line);
        return false;
      }
    });
  }

  async #apply(line: string, outcome: Outcome, signal: AbortSignal): Promise<void> {
    if (outcome.session && outcome.session !== this.desk.conversation().session) {
      // A turn is never left running where nobody can see it or answer it.
      this.turn?.abort.abort();
      await this.turn?.done;
      await this.desk.switchTo(outcome.session);
    }
    const item = await itemOf(line, outcome, signal);
    if (item) this.desk.conversation().transcript.add(item);
    if (outcome.draft !== undefined) this.desk.giveBack([outcome.draft]);
    // Sent as it is, even if it starts with a slash.
    const { prompt } = outcome;
    if (prompt !== undefined && !this.turn?.handle?.steer(prompt)) {
      await this.turn?.done;
      this.#runTurn(prompt);
    }
    if (outcome.quit) this.desk.quit();
  }
}
