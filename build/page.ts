// Bundles the control API's page into text files, which the executable then embeds.
import { join } from "node:path";

const PAGE = "plugins/control-api/page";
const OUTPUT = "plugins/control-api/built";

export async function writePage(root: string): Promise<void> {
  const source = (name: string): string => join(root, PAGE, name);
  const files = {
    "index.html": await Bun.file(source("index.html")).text(),
    "icon.svg": await Bun.file(source("icon.svg")).text(),
    "page.js": await bundle(source("main.ts")),
    "page.css": await bundle(source("style/index.css")),
  };
  for (const [name, text] of Object.entries(files)) {
    await Bun.write(join(root, OUTPUT, `${name}.txt`), text);
  }
}

async function bundle(entry: string): Promise<string> {
  const { outputs } = await Bun.build({ entrypoints: [entry], target: "browser", minify: true });
  return (await Promise.all(outputs.map((output) => output.text()))).join("");
}
