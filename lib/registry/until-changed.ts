import { LRUCache } from "lru-cache";
import type { Database } from "../../db/database.ts";

/**
 * Keeps what was worked out from the database until any process changes what it lists. The key must hold all else that
 * the value depends on, the viewer's sight above all. Requests that come at once share one computation.
 */
export function untilChanged<Value>(
  mostBytes: number,
  sizeOf: (value: Value) => number,
): (db: Database, key: string, compute: () => Promise<Value>) => Promise<Value> {
  const caches = new WeakMap<Database, { revision: number; values: LRUCache<string, Promise<Value>> }>();
  return async (db, key, compute) => {
    const revision = await db.revision();
    const kept = caches.get(db);
    const values =
      kept?.revision === revision ? kept.values : new LRUCache<string, Promise<Value>>({ maxSize: mostBytes });
    if (values !== kept?.values) caches.set(db, { revision, values });
    const known = values.get(key);
    if (known) return known;
    const computing = compute();
    values.set(key, computing, { size: 1 });
    // Setting the same value again would keep its first size.
    const value = await computing.finally(() => values.delete(key));
    values.set(key, computing, { size: sizeOf(value) + key.length });
    return value;
  };
}
