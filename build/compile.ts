// Compiles the executable. `npm run build` writes it to dist/skein.
import { join } from "node:path";
import { writePluginTypes } from "./plugin-types.ts";

export const ROOT: string = join(import.meta.dir, "..");
export const EXECUTABLE: string = join(ROOT, "dist", "skein");

// No `--trim`, though it would halve the size: it removes Bun's package manager and test runner,
// which `skein plugin` uses, and any API that only a third-party plugin calls.
const FLAGS = [
  "--compile",
  "--minify",
  "--bytecode",
  // Without these two, `import()` would not keep a library off the start-up path.
  "--format=esm",
  "--splitting",
  // Without these two, any cloned repository could run code through its .env or bunfig.toml.
  "--no-compile-autoload-dotenv",
  "--no-compile-autoload-bunfig",
  // Most runs are over before compiling to machine code could pay, so the JIT waits longer.
  "--compile-jit-policy=50",
  // Lets third-party plugins resolve their own node_modules.
  "--compile-autoload-package-json",
];

export function compile(outfile: string = EXECUTABLE, extraFlags: readonly string[] = []): void {
  writePluginTypes(ROOT);
  const command = [
    process.execPath,
    "build",
    ...FLAGS,
    ...extraFlags,
    "build/main.ts",
    "--outfile",
    outfile,
  ];
  const { success, stderr } = Bun.spawnSync(command, { cwd: ROOT });
  if (!success) throw new Error(`The build failed:\n${stderr}`);
}

if (import.meta.main) {
  const [outfile = EXECUTABLE] = process.argv.slice(2);
  compile(outfile);
  console.log(outfile);
}
