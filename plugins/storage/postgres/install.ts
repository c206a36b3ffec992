import type { Host, Store } from "../../../core/index.ts";
import { parseAddress } from "./address.ts";
import { Database } from "./database.ts";
import { postgresStore } from "./store.ts";

/** Makes PostgreSQL the store. Nothing connects until a session is first read or written. */
export function install(host: Host, url: string, origin: string): Store {
  const config = host.use("config");
  const address = parseAddress(url, origin);
  for (const secret of address.secrets) host.secrets.add("storage.url", secret);
  const database = new Database(address);
  const store = postgresStore(database, config);
  host.provide("store", store);
  host.onUnload(() => database.close());
  host.register("check", {
    name: "storage",
    run: async () => (await import("./check.ts")).check(database, store, config.home),
  });
  return store;
}
