import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { scratch } from "../lib/testing/scratch.ts";
import { openDatabase, type Connection } from "./database.ts";
import { blobs } from "./schema.ts";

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
