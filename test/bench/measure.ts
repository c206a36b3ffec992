// Timing whole processes, and printing figures beside their targets.

/** The value after `--name` on the benchmark's command line. */
export function option(name: string) {
  const at = process.argv.indexOf(`--${name}`);
  return at < 0 ? undefined : process.argv[at + 1];
}

export function percentile(values: readonly number[], p: number) {
  const sorted = values.toSorted((a, b) => a - b);
  return sorted[Math.min(sorted.length - 1, Math.floor((sorted.length * p) / 100))] ?? Number.NaN;
}

export interface Run {
  command: string[];
  cwd?: string;
  env?: Record<string, string | undefined>;
  /** Not timed. */
  before?(): unknown;
}

/** One run's wall time and CPU time in ms, and its stderr. It must succeed. */
export async function timeOnce({ command, cwd, env, before }: Run) {
  await before?.();
  const started = performance.now();
  const child = Bun.spawn(command, { cwd, env, stdio: ["ignore", "ignore", "pipe"] });
  const errors = child.stderr.text();
  const code = await child.exited;
  const wall = performance.now() - started;
  if (code !== 0) throw new Error(`${command.join(" ")} exited ${code}: ${await errors}`);
  return { wall, cpu: Number(child.resourceUsage()?.cpuTime.total) / 1000, stderr: await errors };
}

/**
 * Has a program read from disk again at its next start, as after a reboot. Most of a short run's
 * resident memory is pages of its executable, and a file just written is cached in larger pieces,
 * more of which are then counted.
 */
export async function uncache(program: string) {
  await Bun.$`sync ${program} && dd if=${program} iflag=nocache count=0`.quiet();
}

/** In MiB. By GNU time, since a direct child's own figure starts from its parent's size. */
export async function peakMemory(run: Run) {
  const { stderr } = await timeOnce({
    ...run,
    command: ["/usr/bin/time", "-f", "\n%M", ...run.command],
  });
  return Number(stderr.trim().split("\n").at(-1)) / 1024;
}

/** Median times for each command. They take turns, so that a slow spell hits all alike. */
export async function compare<K extends string>(runs: Record<K, Run>, times = 31) {
  const all = Object.entries<Run>(runs).map(([name, run]) => ({ name, run, wall: [], cpu: [] }));
  for (const { run } of all) await timeOnce(run);
  for (let round = 0; round < times; round++) {
    for (const { run, wall, cpu } of all) {
      const sample = await timeOnce(run);
      wall.push(sample.wall);
      cpu.push(sample.cpu);
    }
  }
  const medians = all.map(({ name, wall, cpu }) => [
    name,
    { wall: percentile(wall, 50), cpu: percentile(cpu, 50) },
  ]);
  return Object.fromEntries(medians) as Record<K, { wall: number; cpu: number }>;
}

export function report(
  name: string,
  value: number,
  unit = "",
  target: { atMost?: number; atLeast?: number } = {},
) {
  const { atMost, atLeast } = target;
  const met = value <= (atMost ?? Infinity) && value >= (atLeast ?? -Infinity);
  const bound = atMost === undefined ? `at least ${atLeast}` : `at most ${atMost}`;
  const verdict = (atMost ?? atLeast) === undefined ? "" : `${met ? "met" : "MISSED"}: ${bound}`;
  const shown = Math.abs(value) >= 100 ? value.toFixed(0) : String(Number(value.toPrecision(3)));
  console.log(`${name.padEnd(60)} ${shown.padStart(9)} ${unit.padEnd(6)} ${verdict}`.trimEnd());
}
