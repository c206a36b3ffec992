// Compiles the executable. `npm run build [-- --quick] [OUTFILE]` writes it to dist/skein.
import { join } from "node:path";
import { parseArgs } from "node:util";
import { leanBlessed } from "../tui/screen/lean-blessed.ts";
import { writePage } from "./page.ts";
import { writePluginTypes } from "./plugin-types.ts";

export const ROOT: string = join(import.meta.dir, "..");
export const EXECUTABLE: string = join(ROOT, "dist", "skein");

export interface Build {
  outfile?: string;
  /** Bytecode, which takes seconds to make, in place of machine code, which starts sooner. */
  quick?: boolean;
  /** Another platform than this one, which can only be given bytecode. */
  target?: Bun.Build.CompileTarget;
}

const RUNTIME: Bun.CompileBuildOptions = {
  // With these two, any cloned repository could run code through its .env or bunfig.toml.
  autoloadDotenv: false,
  autoloadBunfig: false,
  // Lets third-party plugins resolve their own node_modules.
  autoloadPackageJson: true,
  // `skein plugin` needs Bun's package manager and test runner. Every API stays, for plugins.
  trim: {
    allow: ["cli", "test", "bundler", "jit"],
    remove: ["lint", "fmt", "check", "aot", "repl", "create", "upgrade"],
  },
};

export async function compile({ outfile = EXECUTABLE, quick, target }: Build = {}): Promise<void> {
  writePluginTypes(ROOT);
  await writePage(ROOT);
  const form = quick || target ? bytecode(outfile, target) : machineCode(outfile);
  const entrypoints = [join(ROOT, "build", "main.ts")];
  await Bun.build({ entrypoints, format: "esm", plugins: [leanBlessed], ...form });
}

function machineCode(outfile: string): Partial<Bun.BuildConfig> {
  return { compile: { ...RUNTIME, outfile, aot: true, allowCodeFromDisk: true } };
}

function bytecode(outfile: string, target: Build["target"]): Partial<Bun.BuildConfig> {
  return {
    bytecode: true,
    minify: true,
    // Without this, `import()` would not keep a library off the start-up path.
    splitting: true,
    // Most runs are over before the JIT could pay, so it waits longer.
    compile: { ...RUNTIME, outfile, ...(target && { target }), jitPolicy: 50 },
  };
}

if (import.meta.main) {
  const options = { quick: { type: "boolean", default: true } } as const;
  const { values, positionals } = parseArgs({
    options,
    allowPositionals: true,
    allowNegative: true,
  });
  const [outfile = EXECUTABLE] = positionals;
  await compile({ outfile, quick: values.quick });
  console.log(outfile);
}
