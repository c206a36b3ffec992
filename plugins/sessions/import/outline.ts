// What a first reading learns of a conversation: its facts, and which of its steps are live.
// It keeps a few numbers for each step, so a source of any size fits in memory.
import { type Message, textOf, titleFrom } from "../../../core/index.ts";
import type { ImportedRow, ImportFacts, ImportStep } from "../../contracts/index.ts";

const NONE = -1;
/** Marks a node with no step of its own, which stands between its parent's step and the next. */
const BETWEEN = 0.5;

export class Outline {
  readonly facts: ImportFacts = {};
  /** Each row that has steps: the steps, or the place in the file to map them from again. */
  readonly rows: (readonly ImportStep[] | number)[] = [];
  /** Those of `rows` that hold an output too long to stay inline. */
  readonly bulky: (readonly ImportStep[] | number)[] = [];
  /** The last step of the live branch. */
  tip = NONE;
  firstPrompt?: string;
  firstTime?: string | number;
  /** Whether the user or the model said anything. */
  spoken = false;
  #parents: number[] = [];
  #fingerprints: number[] = [];
  #prompts: number[] = [];
  /** The first step of each node, by a hash of its id. */
  #nodes = new Map<number, number>();
  #lastSteps = new Map<number, number>();
  #captions: NonNullable<ImportFacts["caption"]>[] = [];

  get length(): number {
    return this.#parents.length;
  }

  has(id: string): boolean {
    return this.#nodes.has(hash(id));
  }

  /** The first step at or after a node. */
  stepFrom(id: string): number | undefined {
    const step = this.#nodes.get(hash(id));
    return step === undefined ? undefined : Math.ceil(step);
  }

  /** `bridged` when its parent was never written, and `repeated` when it was written before. */
  add(row: ImportedRow): "added" | "bridged" | "repeated" {
    const { node, steps = [] } = row;
    this.#learn(row.facts ?? {});
    if (row.undo) this.#undo(row.undo);
    const key = node && hash(node.id);
    const fingerprints = steps.map(fingerprint);
    const earlier = key === undefined ? undefined : this.#nodes.get(key);
    if (earlier !== undefined && this.#fingerprints[earlier] === fingerprints[0]) return "repeated";

    const linked = typeof node?.parent === "string" ? this.#endOf(node.parent) : undefined;
    let parent = node?.parent === null ? NONE : (linked ?? this.tip);
    if (key !== undefined) this.#nodes.set(key, steps.length > 0 ? this.length : parent + BETWEEN);
    if (steps.length > 1) this.#lastSteps.set(this.length, this.length + steps.length - 1);
    for (const [at, step] of steps.entries()) {
      this.firstTime ??= step.at ?? row.at;
      if ("message" in step) this.#hear(step.message);
      this.#fingerprints.push(fingerprints[at] ?? 0);
      this.tip = this.#parents.push(parent) - 1;
      parent = this.tip;
    }
    return typeof node?.parent === "string" && linked === undefined ? "bridged" : "added";
  }

  /** 1 for each step on the way from the start to the tip. */
  liveSteps(): Uint8Array {
    const live = new Uint8Array(this.length);
    for (let step = this.tip; step !== NONE; step = this.#parents[step] ?? NONE) live[step] = 1;
    return live;
  }

  /** Equal for two sources whose first steps are the same. */
  digest(steps: number): string {
    return Bun.hash(Float64Array.from(this.#fingerprints.slice(0, steps))).toString(16);
  }

  title(): string | undefined {
    const caption = this.#captions.findLast(({ of }) => of === undefined || this.has(of));
    return titleFrom(this.facts.title ?? "") || titleFrom(caption?.text ?? "") || this.firstPrompt;
  }

  #endOf(id: string): number | undefined {
    const first = this.#nodes.get(hash(id));
    return first === undefined ? undefined : (this.#lastSteps.get(first) ?? Math.floor(first));
  }

  #learn(facts: ImportFacts): void {
    const known: Record<string, unknown> = this.facts as Record<string, unknown>;
    if (facts.caption) this.#captions.push(facts.caption);
    for (const [name, value] of Object.entries(facts)) {
      if (name === "workspace" || name === "created_at") known[name] ??= value;
      else if (value !== undefined) known[name] = value;
    }
  }

  #hear(message: Message): void {
    const typed = message.role === "user" && !message.source;
    this.spoken ||= typed || message.role === "assistant";
    if (!typed) return;
    this.#prompts.push(this.length);
    // A bare command such as `/model` says nothing of what the session is about.
    if (this.firstPrompt && !/^\/\S*$/.test(this.firstPrompt)) return;
    this.firstPrompt = titleFrom(textOf(message)) || this.firstPrompt;
  }

  #undo(prompts: number): void {
    const [first] = this.#prompts.splice(-prompts);
    if (first !== undefined) this.tip = this.#parents[first] ?? NONE;
  }
}

/** 53 bits, which a number holds exactly. */
export function hash(text: string): number {
  return Number(BigInt(Bun.hash(text)) >> 11n);
}

function fingerprint(step: ImportStep): number {
  if (!("message" in step)) return hash(`summary ${step.summary}`);
  return hash(`${step.message.role} ${blockKeys(step.message).join("\n")}`);
}

/** What tells each block of a message from any other. */
export function blockKeys({ content }: Message): string[] {
  return content.map((block) => {
    if (block.type === "tool_call") return JSON.stringify([block.id, block.name, block.arguments]);
    return block.type === "image" ? block.data : block.text;
  });
}
