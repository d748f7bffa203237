import { attempt } from "../../format/attempt.ts";
import { isPlugportError } from "../../format/errors.ts";
import { splitId } from "../../format/identity.ts";
import { remembered } from "../../format/remembered.ts";
import { sightOf } from "../access.ts";
import { getSpec } from "../plugins/get-spec.ts";
import type { Context } from "../registry.ts";
import { byOrigin, type Curated, type Entry } from "./entries.ts";
import { withHistory } from "./moves.ts";
import { planChange, type Request } from "./plan-change.ts";

export type Update = Request & { release: string; replaces: Entry };

const plansOf = remembered<Curated, Map<string, Promise<Entry[] | null>>>(() => new Map());

/** Its origin's current release, under whatever name. Null if the entry has that, or there is none to be had. */
export async function updateOf(context: Context, entry: Entry): Promise<Update | null> {
  const current = await attempt(() => getSpec(context, splitId(entry.origin), null));
  if (isPlugportError(current) || (current.id === entry.origin && current.version === entry.version)) return null;
  return { origin: current.id, version: current.version, release: current.release, replaces: entry };
}

/** Two entries that need the same new dependency can only move together. */
export async function planUpdate(context: Context, curated: Curated, update: Update): Promise<Entry[]> {
  const alone = await attempt(() => planChange(context, curated, [update]));
  if (!isPlugportError(alone)) return withHistory(curated.entries, alone);
  const together =
    alone.code === "version-conflict"
      ? await planTogether(context, curated, curated.rejected.has(update.release))
      : null;
  const moved = together && byOrigin(together)(update.origin);
  if (!together || moved?.origin !== update.origin || moved.version !== update.version) throw alone;
  return withHistory(curated.entries, together);
}

/**
 * Moves every following entry that has dependencies. Many may be in conflict, and for all of them this is one plan.
 * `takesRejected` is for a curator who undoes a rollback that they went through together.
 */
function planTogether(context: Context, curated: Curated, takesRejected: boolean): Promise<Entry[] | null> {
  async function plan(): Promise<Entry[] | null> {
    const updates: Update[] = [];
    for (const entry of curated.entries) {
      const update = entry.pinned || entry.dependencies.length === 0 ? null : await updateOf(context, entry);
      if (update && (takesRejected || !curated.rejected.has(update.release))) updates.push(update);
    }
    const entries = await attempt(() => planChange(context, curated, updates));
    return isPlugportError(entries) ? null : entries;
  }
  const [plans, key] = [plansOf(curated), `${sightOf(context).sight} ${takesRejected}`];
  const planning = plans.get(key) ?? plan();
  plans.set(key, planning);
  return planning;
}
