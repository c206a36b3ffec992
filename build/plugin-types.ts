// Gathers the declarations of `skein/plugin` into the one file that `skein plugin new` hands out.
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

const ENTRY = "plugins/loader/api.ts";
/** Plugins add to its interfaces. TypeScript merges those only in the module that declares them. */
const OPEN = "core/host/events.ts";
const OUTPUT = "plugins/loader/scaffold/skein.d.ts.txt";
const SOURCES = `{core/**/*.ts,plugins/contracts/*.ts,plugins/render/text.ts,${ENTRY},build/plugin-types.ts}`;
const RELATIVE = /"(\.\.?\/[^"]+\.ts)"/g;

/** Does nothing while the sources are as they were, so only then is TypeScript needed. */
export function writePluginTypes(root: string): void {
  const files = [...new Bun.Glob("{core,plugins,build}/**/*.ts").scanSync(root)];
  const sources = files.filter((file) => new Bun.Glob(SOURCES).match(file)).sort();
  const hash = Bun.hash(sources.map((file) => readFileSync(join(root, file), "utf8")).join());
  const heading = `// The types of "skein/plugin". Generated, so do not edit. Version ${hash.toString(16)}\n`;
  const output = join(root, OUTPUT);
  if (existsSync(output) && readFileSync(output, "utf8").startsWith(heading)) return;

  const scratch = mkdtempSync(join(tmpdir(), "skein-types-"));
  try {
    emitDeclarations(root, scratch);
    writeFileSync(output, heading + bundle(scratch));
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

function emitDeclarations(root: string, outDir: string): void {
  const only = { noEmit: false, noCheck: true, declaration: true, emitDeclarationOnly: true };
  const project = {
    extends: join(root, "tsconfig.json"),
    compilerOptions: { ...only, types: [], rootDir: root, outDir },
    include: [join(root, ENTRY)],
  };
  writeFileSync(join(outDir, "tsconfig.json"), JSON.stringify(project));
  const tsc = join(root, "node_modules", "typescript", "bin", "tsc");
  const { success, stdout, stderr } = Bun.spawnSync([process.execPath, tsc, "--project", outDir]);
  if (!success) throw new Error(`The plugin types could not be made:\n${stdout}${stderr}`);
}

/** Each file that the entry reaches becomes an ambient module, so nothing needs resolving. */
function bundle(folder: string): string {
  const read = (file: string): string =>
    readFileSync(join(folder, file.replace(/\.ts$/, ".d.ts")), "utf8");
  const nameOf = (file: string): string =>
    file === ENTRY || file === OPEN
      ? "skein/plugin"
      : `skein/internal/${file.replace(/\.ts$/, "")}`;
  const open: string[] = read(OPEN).match(/(?<=^export (?:interface|type) )\w+/gm) ?? [];
  const reached = new Set([ENTRY]);
  const modules: string[] = [];
  for (const file of reached) {
    const body = read(file)
      // The entry declares these itself now, and core's index takes only these from it.
      .replace(/\b(\w+), /g, (listed, name) =>
        file === ENTRY && open.includes(name) ? "" : listed,
      )
      .replace(/\*(?= from "\.\/host\/events\.ts")/, `{ ${open.join(", ")} }`)
      .replace(/^(export )?declare /gm, "$1")
      .replace(RELATIVE, (_, specifier: string) => {
        const target = join(dirname(file), specifier);
        reached.add(target);
        return `"${nameOf(target)}"`;
      });
    modules.push(`declare module "${nameOf(file)}" {\n${body.replace(/^(?=.)/gm, "    ")}}\n`);
  }
  return modules.join("\n");
}
