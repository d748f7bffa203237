import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Sqlite from "better-sqlite3";
import { drizzle } from "drizzle-orm/better-sqlite3";
import { migrate } from "drizzle-orm/better-sqlite3/migrator";
import { expect, onTestFinished, test } from "vitest";
import { scratch } from "../lib/testing/scratch.ts";
import { openDatabase, type Connection } from "./database.ts";
import { bars, blobs, marketplaces } from "./schema.ts";

function open(file = join(scratch(), "registry.db")) {
  const db = openDatabase(file, "db/migrations");
  onTestFinished(() => db.close());
  return { db, file };
}
const count = async (connection: Connection) => (await connection.select().from(blobs)).length;
const insert = async (connection: Connection, hash: string) =>
  await connection.insert(blobs).values({ hash, deflated: Buffer.alloc(1) });

test("a write is unseen until it commits, and is undone if it throws after an await", async () => {
  const { db } = open();
  const failing = db.write(async (transaction) => {
    await insert(transaction, "a");
    await sleep(1);
    throw new Error(`Readers saw ${await count(db.read)}`);
  });
  await expect(failing).rejects.toThrow("Readers saw 0");
  await db.write((transaction) => insert(transaction, "b"));
  expect(await count(db.read)).toBe(1);
});

test("writers on one file take turns, without stopping the process that waits", async () => {
  const first = open();
  const second = open(first.file);
  const append = async (transaction: Connection) => {
    const next = await count(transaction);
    await sleep(2);
    await insert(transaction, String(next));
  };
  await Promise.all([first, second, first, second, first].map(({ db }) => db.write(append)));
  expect(await count(first.db.read)).toBe(5);
});

test("a database from before accounts keeps its trust levels and removals", async () => {
  const [earlier, file] = [scratch(), join(scratch(), "registry.db")];
  cpSync("db/migrations", earlier, { recursive: true });
  const journal = JSON.parse(readFileSync(join(earlier, "meta/_journal.json"), "utf8"));
  writeFileSync(
    join(earlier, "meta/_journal.json"),
    JSON.stringify({ ...journal, entries: journal.entries.slice(0, 3) }),
  );
  const sqlite = new Sqlite(file);
  migrate(drizzle(sqlite), { migrationsFolder: earlier });
  const add =
    sqlite.prepare(`insert into marketplaces (name, key, origin, removed, private, granted_trust, reader_revision,
    job_id, last_attempt_at, last_success_at, source, description) values (@name, @name, @origin, @removed, 0, @trust, 1, 1, '', '', '{}', '')`);
  add.run({ name: "a", origin: "builtin:", removed: 0, trust: "official" });
  add.run({ name: "b", origin: "https://forge.example/B/b#plugins", removed: 1, trust: "community" });
  sqlite.close();
  const { db } = open(file);
  expect(await db.read.select().from(marketplaces)).toMatchObject([
    { operatorTrust: "official" },
    { operatorTrust: null },
  ]);
  expect(await db.read.select().from(bars)).toEqual([
    { repository: "https://forge.example/b/b#", authority: "operator" },
  ]);
  expect([open(file).db.secret, open().db.secret === db.secret]).toEqual([db.secret, false]);
});
