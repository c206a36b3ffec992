// Runs the executable under a cap on time and memory.
import { doesNotMatch, ok } from "node:assert/strict";
import { readFileSync } from "node:fs";
import type { World } from "../support/world.ts";

export const MIB = 1024 * 1024;
const MAX_SECONDS = 60;
const MAX_MIB = 1_500;
/** What the runtime says when a limit of its own is met before one of ours. */
const UNCLEAR = /call stack|out of memory|RangeError|TypeError|SKEIN_DEBUG|Bun has crashed/i;

/** Zero where there is no `/proc`, and once the process has ended. */
function peakMib(pid: number) {
  try {
    return (
      Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1] ?? 0) / 1024
    );
  } catch {
    return 0;
  }
}

export async function capped(
  { child, done }: Pick<ReturnType<World["spawn"]>, "child" | "done">,
  most = MAX_SECONDS,
) {
  const start = performance.now();
  const seconds = () => (performance.now() - start) / 1000;
  let peak = 0;
  const watch = setInterval(() => {
    peak = Math.max(peak, peakMib(child.pid));
    if (peak > MAX_MIB || seconds() > most) child.kill("SIGKILL");
  }, 20);
  const { code, stdout, stderr } = await done.finally(() => clearInterval(watch));
  const cost = `${seconds().toFixed(1)} s and ${Math.round(peak)} MiB`;
  ok(!child.signalCode, `ended by ${child.signalCode} after ${cost}`);
  doesNotMatch(stderr.slice(-2_000), UNCLEAR);
  return { code, stdout, stderr, cost };
}
