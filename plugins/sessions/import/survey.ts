// The first reading of a file: which conversations it holds, and how to get at their steps.
import { existsSync, readFileSync } from "node:fs";
import { type JsonObject, messageOf, type TextBlock } from "../../../core/index.ts";
import type { ImportedRow, ImportFormat, ImportPlace, ImportStep } from "../../contracts/index.ts";
import { isBulky, withImagesChecked } from "./admit.ts";
import { Outline } from "./outline.ts";
import type { Remarks } from "./remarks.ts";
import { changedWhileRead, rowIn, type Source } from "./source.ts";

/** A larger file's rows are mapped a second time rather than kept. */
const KEEP_UP_TO_BYTES = 16 * 1024 * 1024;

export interface Conversation {
  outline: Outline;
  /** Those of some of the outline's rows, or of all. */
  steps(rows?: Outline["rows"]): AsyncIterable<readonly ImportStep[]>;
}

/** A parent comes before its sub-agents. */
export async function* survey(
  source: Source,
  format: ImportFormat,
  remarks: Remarks,
): AsyncGenerator<Conversation> {
  const main = new Outline();
  const agents = new Map<string, Outline>();
  const conversation = (outline: Outline): Conversation => ({
    outline,
    steps: (rows = outline.rows) => readSteps(source, format, rows),
  });
  let index = 0;
  for await (const { line, start, value } of source.rows()) {
    const remark = (what: string): void => remarks.add(what, line);
    const row = value && mapRow(format, value, placeIn(source, index, remark), remark);
    index += 1;
    if (!value) remark("damaged or over 128 MiB, and skipped");
    if (!row) continue;
    const outline = row.whole ? new Outline() : row.agent ? agentOf(row, agents) : main;
    const fate = outline.add(row);
    if (fate === "bridged") remark("its parent entry is missing, so it follows the one before it");
    if (fate !== "repeated" && row.steps?.length) {
      const keep = row.whole || start === undefined || source.size <= KEEP_UP_TO_BYTES;
      outline.rows.push(keep ? row.steps : start);
      const bulky = row.steps.some((step) => "message" in step && isBulky(step.message));
      if (bulky) outline.bulky.push(keep ? row.steps : start);
    }
    if (row.whole && outline.spoken) yield conversation(outline);
  }
  if (main.spoken) yield conversation(main);
  for (const [name, outline] of agents) {
    const parent = (main.spoken ? main.facts.id : undefined) ?? outline.facts.id;
    Object.assign(outline.facts, {
      id: `${parent}/${name}`,
      parent: { id: parent, relation: "agent" },
    });
    if (outline.spoken) yield conversation(outline);
  }
}

function agentOf({ agent, node }: ImportedRow, agents: Map<string, Outline>): Outline {
  let name = String(agent);
  if (agent === true && node) {
    const { id, parent } = node;
    const known = parent === null ? [] : [...agents];
    const own = known.findLast(([, outline]) => parent && outline.has(parent)) ?? known.at(-1);
    name = own?.[0] ?? id;
  }
  const outline = agents.get(name) ?? new Outline();
  agents.set(name, outline);
  return outline;
}

function placeIn({ path }: Source, index: number, remark: (what: string) => void): ImportPlace {
  return {
    index,
    lost(what: string): TextBlock {
      remark(`not imported: ${what.slice(0, 100)}`);
      return { type: "text", text: `[Not imported: ${what.slice(0, 100)}.]` };
    },
    sidecar(ending) {
      const file = path.replace(/(\.[^./]*)?$/, ending);
      return existsSync(file) ? new TextDecoder().decode(readFileSync(file)) : undefined;
    },
  };
}

/** Each step comes back with its own time. */
function mapRow(
  format: ImportFormat,
  value: JsonObject,
  place: ImportPlace,
  remark: (what: string) => void,
): ImportedRow | undefined {
  try {
    const row = format.map(value, place);
    const steps = row.steps?.map((step): ImportStep => {
      const at = step.at ?? row.at;
      if ("message" in step)
        return { ...step, at, message: withImagesChecked(step.message, place.lost) };
      if (!step.keep || !("messages" in step.keep)) return { ...step, at };
      const messages = step.keep.messages.map((each) => withImagesChecked(each, place.lost));
      return { ...step, at, keep: { messages } };
    });
    return { ...row, steps };
  } catch (error) {
    remark(`skipped, since its importer failed: ${messageOf(error)}`);
    return undefined;
  }
}

async function* readSteps(
  source: Source,
  format: ImportFormat,
  rows: Outline["rows"],
): AsyncGenerator<readonly ImportStep[]> {
  const saidAlready = (): void => undefined;
  const place = placeIn(source, 0, saidAlready);
  for (const row of rows) {
    if (typeof row !== "number") {
      yield row;
      continue;
    }
    const value = rowIn((await source.lineAt(row)).text);
    const steps = value && mapRow(format, value, place, saidAlready)?.steps;
    if (!steps?.length) throw changedWhileRead();
    yield steps;
  }
}
