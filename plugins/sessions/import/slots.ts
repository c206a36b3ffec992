// Finding an earlier import with no index: a session's id follows from what identifies its source.
import { type EntryOf, readHeader, type Store, sha256 } from "../../../core/index.ts";

/** A deleted session leaves a gap, so the search goes on past a free id or two. */
const FREE_IN_A_ROW = 3;

export interface Slot {
  number: number;
  id: string;
  /** Absent when the id is free. */
  header?: EntryOf<"header">;
}

/** The sessions at a key's ids, which may be anybody's, and last the first id that is free. */
export async function* slotsOf(store: Store, key: string, from = 0): AsyncGenerator<Slot> {
  let free: Slot | undefined;
  for (let number = from, gap = 0; gap < FREE_IN_A_ROW; number++) {
    const id = sha256(`${key} ${number}`).slice(0, 8);
    const taken = (await store.end(id)) !== undefined;
    gap = taken ? 0 : gap + 1;
    if (taken) yield { number, id, header: await readHeader(store, id) };
    else free ??= { number, id };
  }
  if (free) yield free;
}
