// `npm run release`: an archive for each platform in dist/release, with their checksums.
import { copyFileSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { compile, ROOT } from "./compile.ts";

/** No Windows: the lock is flock(2), and the shell tool ends POSIX process groups. */
const PLATFORMS = [
  "linux-x64",
  "linux-arm64",
  "linux-x64-musl",
  "linux-arm64-musl",
  "darwin-x64",
  "darwin-arm64",
];

const folder = join(ROOT, "dist", "release");
const stage = join(folder, "stage");
const chosen = process.argv.length > 2 ? process.argv.slice(2) : PLATFORMS;
const checksums: string[] = [];

rmSync(folder, { recursive: true, force: true });
mkdirSync(stage, { recursive: true });
copyFileSync(join(ROOT, "LICENSE"), join(stage, "LICENSE"));
for (const platform of chosen) {
  const name = `skein-${platform}.tar.gz`;
  await compile({ outfile: join(stage, "skein"), platform });
  await Bun.$`tar -czf ${join(folder, name)} -C ${stage} skein LICENSE`;
  const archive = await Bun.file(join(folder, name)).bytes();
  checksums.push(`${Bun.CryptoHasher.hash("sha256", archive, "hex")}  ${name}\n`);
  console.log(`${name}  ${Math.round(archive.length / 1e6)} MB`);
}
rmSync(stage, { recursive: true });
await Bun.write(join(folder, "SHA256SUMS"), checksums.join(""));
