import { closeSync, openSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import Sqlite from "better-sqlite3";
import { sql } from "drizzle-orm";
import { drizzle, type BetterSQLite3Database } from "drizzle-orm/better-sqlite3";
import { migrate } from "drizzle-orm/better-sqlite3/migrator";
import { registrySecret } from "./account-schema.ts";
import { revision } from "./schema.ts";

/** Every query on it is awaited, so that the same code can run on an asynchronous engine. */
export type Connection = BetterSQLite3Database;

export interface Database {
  /** Random, and made with the database. */
  secret: string;
  /** Sees only what is committed. */
  read: Connection;
  /** One transaction. Others queue behind it, so finish all network and file work first. */
  write<T>(change: (transaction: Connection) => Promise<T>): Promise<T>;
  /** As `write`, for what changes nothing that is listed, such as a count or a job's state. It leaves `revision` alone. */
  note<T>(change: (transaction: Connection) => Promise<T>): Promise<T>;
  /** Rises with every `write`, by any process. */
  revision(): Promise<number>;
  close(): Promise<void>;
}

const BUSY_RETRY_MS = 5;
const BUSY_LIMIT_MS = 120_000;

export function openDatabase(file: string, migrationsFolder: string): Database {
  // The file holds private plugins and logins, and SQLite gives its journal the same mode.
  closeSync(openSync(file, "a", 0o600));
  const writer = new Sqlite(file);
  writer.pragma("journal_mode = WAL");
  writer.pragma("synchronous = FULL");
  const transaction = drizzle(writer, { casing: "snake_case" });
  migrate(transaction, { migrationsFolder });
  // SQLite's own wait for another process's write would stop this whole process.
  writer.pragma("busy_timeout = 0");
  const reader = new Sqlite(file, { readonly: true });
  let queue: Promise<unknown> = Promise.resolve();

  // Drizzle's own transaction() cannot hold an await on this driver: it throws, and keeps the write.
  async function transact<T>(change: (transaction: Connection) => Promise<T>): Promise<T> {
    await begin(writer);
    try {
      const result = await change(transaction);
      writer.exec("COMMIT");
      return result;
    } finally {
      if (writer.inTransaction) writer.exec("ROLLBACK");
    }
  }

  function inTurn<T>(change: (transaction: Connection) => Promise<T>): Promise<T> {
    const result = queue.then(() => transact(change));
    queue = result.catch(() => {});
    return result;
  }

  const read = drizzle(reader, { casing: "snake_case" });
  const selectRevision = read.select().from(revision).prepare();
  const raiseRevision = transaction
    .update(revision)
    .set({ value: sql`${revision.value} + 1` })
    .prepare();
  const secret = transaction.select().from(registrySecret).get()?.value;
  if (!secret) throw new Error("The database has lost its secret");
  return {
    secret,
    read,
    write: (change) => inTurn((connection) => (raiseRevision.run(), change(connection))),
    note: inTurn,
    revision: () => Promise.resolve(selectRevision.get()?.value ?? NaN),
    async close() {
      await queue;
      reader.close();
      writer.close();
    },
  };
}

async function begin(writer: Sqlite.Database): Promise<void> {
  for (const deadline = Date.now() + BUSY_LIMIT_MS; ; await sleep(BUSY_RETRY_MS)) {
    try {
      return void writer.exec("BEGIN IMMEDIATE");
    } catch (error) {
      if (!(error instanceof Sqlite.SqliteError && error.code.startsWith("SQLITE_BUSY")) || Date.now() > deadline)
        throw error;
    }
  }
}
