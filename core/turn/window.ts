import { BusyError } from "../errors.ts";
import type { Host } from "../host/plugin.ts";
import {
  type Draft,
  type Entry,
  type EntryOf,
  FORMAT,
  type Setup,
  type State,
} from "../record/entries.ts";
import type { Damage } from "../record/ledger.ts";
import type { AssistantMessage } from "../record/messages.ts";
import { OpenRecord } from "../record/open-record.ts";
import { Capture } from "./capture.ts";
import { checkDrafts } from "./drafts.ts";
import { callModel } from "./model-call.ts";
import { modelName } from "./provider.ts";
import { repair } from "./repair.ts";
import type { Choices, Drafts, ModelCall, OpenOptions, Session } from "./session.ts";
import { planSetup } from "./setup.ts";
import { startTurn, type Turn, type TurnOptions } from "./turn.ts";

const INLINE_LIMIT = { least: 2_000, most: 32_000 };

/** The implementation of `Session`. Members beyond that interface are for core alone. */
export class SessionWindow implements Session {
  readonly record: OpenRecord;
  turn: Turn | undefined;
  #surface: string;
  #flags: Choices;
  /** What stands in for the record's setup while there is no record. */
  #pending: Choices;
  #claimed = false;

  constructor(
    readonly host: Host,
    readonly id: string,
    header: EntryOf<"header">,
    {
      surface,
      flags = {},
      choices,
      named = true,
    }: OpenOptions & { choices?: Choices; named?: boolean },
  ) {
    this.#surface = surface;
    this.#flags = defined(flags);
    this.#pending = defined(choices ?? {});
    const observe = (entry: Entry | Damage, local: boolean): void => this.#observe(entry, local);
    const store = host.use("store");
    this.record = new OpenRecord({ store, id, header, surface, saved: !choices, named, observe });
  }

  get header(): EntryOf<"header"> {
    return this.record.header;
  }

  get state(): State {
    return this.record.state;
  }

  get seq(): number {
    return this.record.seq;
  }

  get saved(): boolean {
    return this.record.saved;
  }

  /** About an eighth of the model's window, so that a few outputs cannot fill it. */
  get inlineLimit(): number {
    const model = this.state.setup?.model;
    const window = model ? this.host.use("models").limits(model).window : Infinity;
    return Math.max(INLINE_LIMIT.least, Math.min(INLINE_LIMIT.most, Math.floor(window / 2)));
  }

  refresh(): Promise<void> {
    return this.record.refresh();
  }

  start(options: TurnOptions): Promise<Turn> {
    return startTurn(this, options);
  }

  /** Shuts out other turns, in this window and all others. Resolves to the way to let go. */
  async claim(): Promise<() => Promise<void>> {
    if (this.#claimed) throw new BusyError(this.id, { surface: this.#surface, pid: process.pid });
    this.#claimed = true;
    const release = await this.record.hold().catch((error) => {
      this.#claimed = false;
      throw error;
    });
    return () => {
      this.#claimed = false;
      return release();
    };
  }

  async exclusive<T>(work: () => Promise<T>): Promise<T> {
    const release = await this.claim();
    try {
      await repair(this);
      return await work();
    } finally {
      await release();
    }
  }

  async append(drafts: Drafts | ((state: State) => Drafts)): Promise<Entry[]> {
    // A record always starts with a setup, so that even one with no turn has a workspace.
    const opening = this.saved ? [] : this.adopt(await this.plan());
    let count = 0;
    const entries = await this.record.append((state) => {
      const list = [typeof drafts === "function" ? drafts(state) : drafts].flat();
      checkDrafts(state, list);
      count = list.length;
      return count === 0 ? [] : [...(this.saved ? [] : opening), ...this.host.secrets.clean(list)];
    });
    return entries.slice(entries.length - count);
  }

  async complete({
    signal = new AbortController().signal,
    ...call
  }: ModelCall): Promise<AssistantMessage> {
    const release = await this.record.hold();
    try {
      // A running turn keeps the setup that it began with.
      if (!this.turn) await this.record.append(await this.#dueSetup({}, true));
      const message = await callModel(this, { ...call, signal });
      await this.append({ type: "message", aside: call.purpose, message });
      return message;
    } finally {
      await release();
    }
  }

  plan(choices: Choices = {}): Promise<Setup> {
    return planSetup(this.host, this, {
      ...(this.saved ? {} : this.#pending),
      ...this.#flags,
      ...defined(choices),
    });
  }

  async choose(choices: Choices = {}): Promise<void> {
    const given = defined(choices);
    if (this.saved) {
      const release = await this.record.hold();
      await this.#dueSetup(given, false)
        .then((due) => this.record.append(due))
        .finally(release);
    } else {
      await this.plan(given);
      this.#pending = { ...this.#pending, ...given };
    }
    for (const key of Object.keys(given)) delete this.#flags[key as keyof Choices];
  }

  /** The entry that puts a setup in force, unless it is in force already. */
  adopt(setup: Setup): Draft[] {
    const { setup: old, setup_in_doubt } = this.state;
    if (!setup_in_doubt && JSON.stringify(old) === JSON.stringify(setup)) return [];
    return [{ type: "setup", format: FORMAT, setup }];
  }

  /** Fails before the lock is taken, so that a first run with no model creates nothing. */
  checkModel(): void {
    if (!this.saved) this.host.use("models").resolve(this.#flags.model ?? this.#pending.model);
  }

  /** A plan that can make a request. Throws how to configure a model when there is none. */
  async planWithModel(): Promise<Setup> {
    const setup = await this.plan();
    const model = setup.model ?? this.host.use("models").resolve();
    const { setup: old, setup_in_doubt } = this.state;
    if (old?.model && modelName(old.model) !== modelName(model) && !this.#flags.model) {
      this.#warn(
        `${modelName(old.model)} is not configured, so this session goes on with ${modelName(model)}.`,
      );
    }
    if (
      setup_in_doubt &&
      old &&
      old.permissions !== setup.permissions &&
      !this.#flags.permissions
    ) {
      const why = "A damaged line may have changed this session's permissions";
      this.#warn(`${why}, so they are now ${setup.permissions}, not ${old.permissions}.`);
    }
    return { ...setup, model };
  }

  capture(limit: number = this.inlineLimit): Capture {
    return new Capture(this, `text-${crypto.randomUUID().slice(0, 8)}`, limit);
  }

  appendBlob(name: string, bytes: Uint8Array): Promise<void> {
    return this.record.write((writer) => writer.appendBlob(name, bytes));
  }

  async #dueSetup(choices: Choices, needsModel: boolean): Promise<() => Draft[]> {
    const setup = await (needsModel ? this.planWithModel() : this.plan(choices));
    // With no model configured here, the record keeps the one that it had.
    return () => this.adopt({ ...setup, model: setup.model ?? this.state.setup?.model });
  }

  #warn(text: string): void {
    this.host.emit("notice", { session: this, level: "warning", text });
  }

  #observe(entry: Entry | Damage, local: boolean): void {
    if (entry.type === "damage") {
      const where = `Line ${entry.line} of ${this.host.use("store").locate(this.id)}`;
      this.#warn(`${where} is damaged and was skipped. Every other line is loaded.`);
      return;
    }
    this.host.emit("entry", { session: this, entry, local });
  }
}

function defined(choices: Choices): Choices {
  return Object.fromEntries(Object.entries(choices).filter(([, value]) => value !== undefined));
}
