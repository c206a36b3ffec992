// Runs the pinned Bun, after installing it and the dependencies if need be. Plain JavaScript,
// because it must work on a machine that has only Node.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const bun = join(root, "node_modules", ".bin", "bun");
const stamp = join(root, "node_modules", ".installed-lock");
const lock = readFileSync(join(root, "bun.lock"), "utf8");

if (!existsSync(stamp) || readFileSync(stamp, "utf8") !== lock) {
  const version = JSON.parse(readFileSync(join(root, "package.json"), "utf8")).devDependencies.bun;
  const install = ["install", "--frozen-lockfile"];
  const [command, ...args] = process.versions.bun
    ? [process.execPath, ...install]
    : ["npx", "--yes", `bun@${version}`, ...install];
  // To stderr, so that `npm start -- -p …` still prints only its answer.
  exitOnFailure(spawnSync(command, args, { cwd: root, stdio: ["ignore", 2, 2] }));
  writeFileSync(stamp, lock);
}
// The child shares the terminal and gets Ctrl+C itself.
process.on("SIGINT", () => undefined);
exitOnFailure(spawnSync(bun, process.argv.slice(2), { cwd: root, stdio: "inherit" }));

function exitOnFailure({ error, status }) {
  if (error) throw error;
  if (status !== 0) process.exit(status ?? 1);
}
