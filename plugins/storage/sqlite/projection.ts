// The services' one way in: every question first catches up with the records.
import type { Database } from "bun:sqlite";
import type { Host, Json } from "../../../core/index.ts";
import type { Catalog, CatalogQuery, Progress, SessionSummary } from "../../contracts/index.ts";
import { catchUp } from "./catch-up.ts";
import { IndexFile } from "./database.ts";
import { allOf, childOf, inWorkspace, stateValues, summaries, where } from "./listing.ts";

export class Projection implements Catalog {
  readonly file: IndexFile;

  constructor(private readonly host: Host) {
    this.file = new IndexFile(host);
  }

  list(query: CatalogQuery = {}): Promise<SessionSummary[]> {
    const { workspace, parent, tools } = query;
    return this.#ask(query.progress, (db) => {
      const condition = allOf([
        workspace !== undefined && inWorkspace(db, workspace, this.host.find("repositories")),
        parent !== undefined && childOf(parent),
        !tools && where("s.source = 'user'"),
      ]);
      return summaries(db, condition, query);
    });
  }

  get(id: string): Promise<SessionSummary | undefined> {
    return this.#ask(undefined, (db) => summaries(db, where("s.id = ?", id))[0]);
  }

  values(key: string): Promise<{ session: SessionSummary; value: Json }[]> {
    return this.#ask(undefined, (db) => stateValues(db, key));
  }

  sync(progress?: (progress: Progress) => void): Promise<void> {
    return this.#ask(progress, (db) => void db.run("PRAGMA wal_checkpoint(TRUNCATE)"));
  }

  #ask<T>(progress: CatalogQuery["progress"], question: (db: Database) => T): Promise<T> {
    return this.file.use(async (db) => {
      await catchUp(db, this.host.use("store"), progress);
      return question(db);
    });
  }
}
