// One connection for the whole process. Advisory locks live and die with it, so it is never
// reopened behind a writer's back: a new connection is a new object, which no old writer holds.
import { messageOf, SkeinError, within } from "../../../core/index.ts";
import type { Address } from "./address.ts";
import { adviceFor } from "./advice.ts";
import { MIGRATIONS, migration } from "./schema.ts";

export type Value = string | number | Uint8Array | null;

const CONNECT_TIMEOUT_S = 10;
/** No statement moves more than a few megabytes, so a longer silence is a dead network. */
const ANSWER_TIMEOUT_MS = 60_000;
const UNDEFINED_TABLE = "42P01";

/**
 * The keepalives free a vanished machine's locks within a minute. The rest undoes server defaults
 * that would drop a lock during a long tool call, or acknowledge an entry before it is durable.
 */
const SETTINGS = `set_config('tcp_keepalives_idle', '30', false),
  set_config('tcp_keepalives_interval', '10', false),
  set_config('tcp_keepalives_count', '3', false),
  set_config('tcp_user_timeout', '60000', false),
  set_config('idle_session_timeout', '0', false),
  set_config('default_transaction_isolation', 'read committed', false),
  set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), false)`;

export class Database {
  #opening?: Promise<Connection>;

  constructor(readonly address: Address) {}

  /** For reading, and for taking a lock: work that is safe to repeat on a fresh connection. */
  async use<T>(work: (connection: Connection) => Promise<T>): Promise<T> {
    const opening = this.#open();
    const connection = await opening;
    try {
      return await work(connection);
    } catch (error) {
      if (!connection.lost) throw error;
      if (this.#opening === opening) this.#opening = undefined;
      return work(await this.#open());
    }
  }

  query<Row>(text: string, values: readonly Value[] = []): Promise<Row[]> {
    return this.use((connection) => connection.query<Row>(text, values));
  }

  async close(): Promise<void> {
    const opening = this.#opening;
    this.#opening = undefined;
    // Whoever asked for a connection that failed has been told.
    await opening?.then(
      (connection) => connection.close(),
      () => undefined,
    );
  }

  #open(): Promise<Connection> {
    this.#opening ??= connect(this.address).catch((error) => {
      this.#opening = undefined;
      throw error;
    });
    return this.#opening;
  }
}

export class Connection {
  lost = false;
  /** The server grants a lock again to the connection that has it, so windows are told apart here. */
  readonly locks = new Map<string, string>();

  constructor(
    private readonly address: Address,
    private readonly pool: Bun.SQL,
    private readonly reserved: Bun.ReservedSQL,
  ) {}

  /** One statement, and so one transaction. */
  async query<Row>(text: string, values: readonly Value[] = []): Promise<Row[]> {
    try {
      const rows = Promise.resolve(this.reserved.unsafe<Row[]>(text, [...values]));
      return await within(
        rows.then((all) => all),
        ANSWER_TIMEOUT_MS,
      );
    } catch (cause) {
      const { shown } = this.address;
      // The server ends a connection with FATAL, and what is not from the server is from the network.
      if ((cause as Bun.SQL.PostgresError).severity === "ERROR") {
        const text = `${shown} refused: ${sentence(cause)} ${adviceFor(cause) ?? ""}`;
        throw new SkeinError("failed", text.trim(), { cause });
      }
      void this.close();
      throw new SkeinError("failed", `The connection to ${shown} was lost: ${sentence(cause)}`, {
        cause,
      });
    }
  }

  async close(): Promise<void> {
    this.lost = true;
    await this.pool.close({ timeout: 0 });
  }
}

async function connect(address: Address): Promise<Connection> {
  const { url, database, shown } = address;
  let pool: Bun.SQL | undefined;
  let version: number;
  try {
    // The database is named again because PGDATABASE would win over the URL.
    pool = new Bun.SQL({ url, database, max: 1, connectionTimeout: CONNECT_TIMEOUT_S });
    const reserved = await pool.reserve();
    version = await within(prepare(reserved), ANSWER_TIMEOUT_MS);
    if (version === MIGRATIONS.length) return new Connection(address, pool, reserved);
  } catch (cause) {
    await pool?.close({ timeout: 0 });
    const remedy = adviceFor(cause) ?? "Check that the server is running, and the storage URL.";
    throw new SkeinError("failed", `Cannot use ${shown}: ${sentence(cause)} ${remedy}`, {
      cause,
    });
  }
  await pool.close({ timeout: 0 });
  const what = `The tables in ${shown} are of version ${version}, from a newer skein.`;
  throw new SkeinError("failed", `${what} Upgrade skein to use them.`);
}

/** Resolves to the version of the tables, once they are at least this program's. */
async function prepare(sql: Bun.ReservedSQL): Promise<number> {
  const greet = async (): Promise<number> =>
    (await sql.unsafe(`SELECT version, ${SETTINGS} FROM skein.version`))[0].version;
  const found = await greet().catch((error: Bun.SQL.PostgresError) => {
    if (error.errno === UNDEFINED_TABLE) return 0;
    throw error;
  });
  if (found >= MIGRATIONS.length) return found;
  await sql.unsafe(`SELECT ${SETTINGS}`);
  await sql.unsafe(migration());
  return greet();
}

function sentence(error: unknown): string {
  return `${messageOf(error).replace(/\.$/, "")}.`;
}
