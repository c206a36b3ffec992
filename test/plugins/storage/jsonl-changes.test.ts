import { expect, test } from "bun:test";
import { utimesSync } from "node:fs";
import { jsonlStore } from "../../../plugins/storage/jsonl/index.ts";
import { scratchFolder, testHost } from "../../support/host.ts";
import { writeRecord } from "../../support/records.ts";

test("in a large profile, a new session is found without a listing, and one added by hand with one", async () => {
  using home = scratchFolder();
  const store = jsonlStore(home.path);
  const create = (id) => testHost(home.path).create(id).append({ type: "fact", name: "made" });
  for (let n = 0; n < 600; n++) writeRecord(home.path, `s${n}`, []);
  await create("first");
  const start = await store.changes();
  await create("second");
  const own = await store.changes(start.cursor);
  expect([own.changed.map(({ id }) => id), own.all]).toEqual([["second"], undefined]);

  writeRecord(home.path, "copied", []);
  // File times move in ticks, and a hand is slower than one.
  utimesSync(`${home.path}/sessions`, 1_000, 1_000);
  await create("third");
  expect((await store.changes(own.cursor)).all).toContain("copied");
});
