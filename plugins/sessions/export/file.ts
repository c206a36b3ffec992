import { open, rm } from "node:fs/promises";
import { messageOf, SkeinError } from "../../../core/index.ts";

/** A session may hold anything that its tools read, so its export starts as private as it is. */
const OWNER_ONLY = 0o600;
/** Most pieces are one short message, and a write costs more than making one. */
const BATCH_LENGTH = 256 * 1024;

/** Never overwrites, and leaves no part of a file behind when it fails. */
export async function writeNewFile(
  path: string,
  pieces: AsyncIterable<string>,
  signal: AbortSignal,
): Promise<void> {
  await using file = await open(path, "wx", OWNER_ONLY).catch((error) => {
    throw cannotWrite(path, error);
  });
  try {
    let batch = "";
    for await (const piece of pieces) {
      signal.throwIfAborted();
      batch += piece;
      if (batch.length < BATCH_LENGTH) continue;
      await file.appendFile(batch);
      batch = "";
    }
    await file.appendFile(batch);
  } catch (error) {
    await rm(path, { force: true });
    throw signal.aborted || error instanceof SkeinError ? error : cannotWrite(path, error);
  }
}

function cannotWrite(path: string, cause: unknown): SkeinError {
  const { code } = cause as NodeJS.ErrnoException;
  if (code === "EEXIST") {
    return new SkeinError("usage", `${path} exists already. Remove it, or give another name.`);
  }
  const why = code === "ENOENT" ? "its folder does not exist" : messageOf(cause);
  return new SkeinError("failed", `Cannot write ${path}: ${why}.`, { cause });
}
