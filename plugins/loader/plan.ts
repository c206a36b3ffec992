// Which plugins load, and in what order.
import type { Plugin } from "../../core/index.ts";
import type { Source } from "./sources.ts";

/** A plugin that was found, and what became of it. */
export interface Candidate {
  name: string;
  origin: Source["origin"] | "built-in";
  path?: string;
  /** Absent when it was not imported, or could not be. */
  plugin?: Plugin;
  status: "waiting" | "loaded" | "disabled" | "replaced" | "failed";
  error?: string;
  importMs?: number;
  /** What its `setup` was given. */
  settings?: unknown;
}

/**
 * One slot for each name, holding its candidates with the preferred one first. A replacement thus
 * takes the place of what it replaces, and if it fails, the original is next in line.
 */
export function slotsOf(candidates: readonly Candidate[]): Candidate[][] {
  const usable = candidates.filter(({ status }) => status === "waiting" || status === "loaded");
  const slots = new Map<string, Candidate[]>();
  for (const each of usable) slots.set(each.name, [each, ...(slots.get(each.name) ?? [])]);
  return [...slots.values()];
}

/** The first slot whose needs are met, so that a plugin can wait for one that comes after it. */
export function nextSlot(
  slots: readonly Candidate[][],
  isMet: (plugin: Plugin) => boolean,
): number {
  const ready = slots.findIndex(([first]) => first?.plugin && isMet(first.plugin));
  return Math.max(ready, 0);
}

/** The same file, or the same built-in. */
export function isSame(a: Candidate, b: Candidate): boolean {
  return a.path === b.path && (a.path !== undefined || a.name === b.name);
}

/** Whether an earlier version should run again if this one fails to. */
export function canStandIn(old: Candidate, fresh: Candidate): boolean {
  const wanted =
    fresh.status === "failed" || (fresh.status === "waiting" && fresh.name === old.name);
  return wanted && old.path !== undefined && isSame(old, fresh);
}
