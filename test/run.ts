// `npm test [FILTER…]`: compiles the executable once, then runs the tests against it.
import { compile, ROOT } from "../build/compile.ts";

await compile({ quick: true });
// Tests mostly wait on other processes, so there are more workers than cores.
const flags = ["--parallel=4", "--timeout=60000"];
const { exitCode } = Bun.spawnSync([process.execPath, "test", ...flags, ...process.argv.slice(2)], {
  cwd: ROOT,
  stdio: ["ignore", "inherit", "inherit"],
});
process.exit(exitCode ?? 1);
