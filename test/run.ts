// `npm test [-- [--quick] FILTER…]`: compiles the executable once, then runs the tests against it.
import { compile, ROOT } from "../build/compile.ts";

const given = process.argv.slice(2);
await compile({ quick: given.includes("--quick") });
// Tests mostly wait on other processes, so there are more workers than cores.
const flags = ["--parallel=4", "--timeout=60000", ...given.filter((word) => word !== "--quick")];
const { exitCode } = Bun.spawnSync([process.execPath, "test", ...flags], {
  cwd: ROOT,
  stdio: ["ignore", "inherit", "inherit"],
});
process.exit(exitCode ?? 1);
