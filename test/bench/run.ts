// `npm run bench [NAME…] [--OPTION VALUE…]`: runs each *.bench.ts beside this file, or those named.
import { compile, EXECUTABLE } from "../../build/compile.ts";
import { option, uncache } from "./measure.ts";

const args = process.argv.slice(2);
const firstOption = args.findIndex((arg) => arg.startsWith("--"));
const names = firstOption < 0 ? args : args.slice(0, firstOption);
const files = [...new Bun.Glob("*.bench.ts").scanSync(import.meta.dir)].sort();
const chosen = files.filter(
  (file) => names.length === 0 || names.includes(file.split(".")[0] ?? ""),
);
if (chosen.length === 0) throw new Error(`The benchmarks are: ${files.join(", ")}`);

await compile();
for (const program of [EXECUTABLE, process.execPath, option("codex")])
  if (program) await uncache(program);
for (const file of chosen) {
  console.log(`\n## ${file.split(".")[0]}`);
  const command = [process.execPath, `${import.meta.dir}/${file}`, ...args.slice(names.length)];
  const { success } = Bun.spawnSync(command, { stdio: ["ignore", "inherit", "inherit"] });
  if (!success) process.exitCode = 1;
}
