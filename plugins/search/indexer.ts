// What search puts in the index: each original's terms, and the way back to its text.
import type { Entry, Host } from "../../core/index.ts";
import type { Indexer, Passage } from "../contracts/index.ts";
import { blobsOf, blobText, originalsOf, type Place, searchable } from "./originals.ts";
import { cut, cutStream, type Piece } from "./text/pieces.ts";
import { termsOf } from "./text/terms.ts";

/** Raise this with any change to the passages that an entry gives. */
const VERSION = "skein 2";

/** Of each spilled output. Its end is in the message itself, and `recall` searches all of it. */
const MAX_SPILLED_CHARACTERS = 4_000_000;

export type PlacedPassage = Passage & Place & { seq: number };

export function createIndexer(host: Host): Indexer {
  return {
    version: VERSION,
    async passages(session, entry, line): Promise<PlacedPassage[]> {
      const at = Date.parse(entry.at) || 0;
      const title = titleSetBy(entry);
      const passages: PlacedPassage[] = [];
      if (title) {
        const copy = (entry.type === "edit" && entry.reason === "fork") || undefined;
        passages.push({ terms: termsOf(title), role: "title", seq: entry.seq, at, copy, line });
      }
      for (const [item, { seq, message, copy, derived }] of originalsOf(entry).entries()) {
        if (derived) continue;
        const pieces: (Piece & { blob?: string })[] = [...cut(searchable(message))];
        for (const blob of blobsOf(message)) {
          for await (const piece of cutStream(blobText(host.use("store"), session, blob))) {
            if (piece.from >= MAX_SPILLED_CHARACTERS) break;
            pieces.push({ ...piece, blob });
          }
        }
        for (const { text, blob, from } of pieces) {
          const terms = termsOf(Bun.stripANSI(text));
          // Zeros are left out, for the index's size.
          const place = { line, item: item || undefined, blob, from: from || undefined };
          passages.push({ terms, role: message.role, seq, at, copy, ...place });
        }
      }
      return passages.filter(({ terms }) => terms !== "");
    },
  };
}

/** A default title needs no passage: it is the start of a prompt. */
function titleSetBy(entry: Entry): string | undefined {
  const title =
    entry.type === "state" && entry.key === "title"
      ? entry.value
      : entry.type === "edit" && entry.state?.title;
  return typeof title === "string" ? title : undefined;
}
