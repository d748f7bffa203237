// Counts wait in memory for a moment, so that a download costs no write. A crash loses only those.
import { sql } from "drizzle-orm";
import type { Database } from "../../../db/database.ts";
import { installs } from "../../../db/schema.ts";

const FLUSH_MS = 2000;

const waiting = new WeakMap<Database, { counts: Map<number, number>; timer: NodeJS.Timeout }>();

export function countInstall(db: Database, pluginId: number): void {
  const batch = waiting.get(db) ?? {
    counts: new Map<number, number>(),
    timer: setTimeout(() => void flushInstalls(db).catch(console.error), FLUSH_MS).unref(),
  };
  batch.counts.set(pluginId, (batch.counts.get(pluginId) ?? 0) + 1);
  waiting.set(db, batch);
}

export async function flushInstalls(db: Database): Promise<void> {
  const batch = waiting.get(db);
  if (!batch) return;
  waiting.delete(db);
  clearTimeout(batch.timer);
  const day = new Date().toISOString().slice(0, 10);
  await db.note(async (transaction) => {
    for (const [pluginId, count] of batch.counts)
      await transaction
        .insert(installs)
        .values({ pluginId, day, count })
        .onConflictDoUpdate({
          target: [installs.pluginId, installs.day],
          set: { count: sql`${installs.count} + ${count}` },
        });
  });
}
