import { LRUCache } from "lru-cache";
import type { Database } from "../../db/database.ts";
import { sightOf } from "./access.ts";
import type { Context } from "./registry.ts";

/**
 * Keeps what was worked out from the database until any process changes what it lists. Viewers share a value only
 * if they have the same sight, and the key must hold all else that it depends on. Requests that come at once share one computation.
 */
export function untilChanged<Value>(
  mostBytes: number,
  sizeOf: (value: Value) => number,
): (context: Context, key: string, compute: () => Promise<Value>) => Promise<Value> {
  const caches = new WeakMap<Database, { revision: number; values: LRUCache<string, Promise<Value>> }>();
  return async (context, ownKey, compute) => {
    const [{ db }, key] = [context.registry, `${sightOf(context).sight} ${ownKey}`];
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
