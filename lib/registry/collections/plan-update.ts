import { attempt } from "../../format/attempt.ts";
import { isPlugportError } from "../../format/errors.ts";
import { splitId } from "../../format/identity.ts";
import type { InstallSpec } from "../../format/model.ts";
import { remembered } from "../../format/remembered.ts";
import { sightOf } from "../access.ts";
import { getSpec } from "../plugins/get-spec.ts";
import type { Context } from "../registry.ts";
import { byOrigin, dependantsIn, needsOf, type Curated, type Entry } from "./entries.ts";
import { withHistory } from "./moves.ts";
import { planChange, type Request } from "./plan-change.ts";

export type Update = Request & Pick<InstallSpec, "release" | "dependencies"> & { replaces: Entry };

const plansOf = remembered<Curated, Map<string, Promise<Entry[] | null>>>(() => new Map());

/** Its origin's current release, under whatever name. Null if the entry has that, or there is none to be had. */
export async function updateOf(context: Context, entry: Entry): Promise<Update | null> {
  const current = await attempt(() => getSpec(context, splitId(entry.origin), null));
  if (isPlugportError(current) || (current.id === entry.origin && current.version === entry.version)) return null;
  return {
    origin: current.id,
    version: current.version,
    release: current.release,
    dependencies: current.dependencies,
    replaces: entry,
  };
}

/** The smallest change that takes the update. Only if there is no other does it bring a rejected release, or move others. */
export async function planUpdate(context: Context, curated: Curated, update: Update): Promise<Entry[]> {
  const { rejected } = curated;
  let plan = await attempt(() =>
    planChange(context, curated, [update], ({ release }) => Promise.resolve(!rejected.has(release))),
  );
  if (isPlugportError(plan) && rejected.size > 0) plan = await attempt(() => planChange(context, curated, [update]));
  if (!isPlugportError(plan)) return withHistory(curated.entries, plan);
  const together = plan.code === "version-conflict" ? await planTogether(context, curated, update) : null;
  const moved = together && byOrigin(together)(update.origin);
  if (!together || moved?.origin !== update.origin || moved.version !== update.version) throw plan;
  return withHistory(curated.entries, together);
}

/** Entries that need the same new dependency can only move together, and for all of them this is one plan. */
function planTogether(context: Context, curated: Curated, update: Update): Promise<Entry[] | null> {
  const linked = linkedWith(curated.entries, update).filter(
    ({ pinned, dependencies }) => !pinned && dependencies.length > 0,
  );
  // A curator who takes a rejected release may be undoing a rollback that they went through together.
  const takesRejected = curated.rejected.has(update.release);
  async function plan(): Promise<Entry[] | null> {
    const updates: Update[] = [];
    for (const entry of linked) {
      const other = await updateOf(context, entry);
      if (other && (takesRejected || !curated.rejected.has(other.release))) updates.push(other);
    }
    const entries = await attempt(() => planChange(context, curated, updates));
    return isPlugportError(entries) ? null : entries;
  }
  if (update.dependencies.length > 0 && !linked.includes(update.replaces)) linked.push(update.replaces);
  const key = [sightOf(context).sight, takesRejected, ...linked.map((entry) => entry.key).toSorted()].join(" ");
  const planning = plansOf(curated).get(key) ?? plan();
  plansOf(curated).set(key, planning);
  return planning;
}

/** The entries that dependencies lead to from the update, in either direction. */
function linkedWith(entries: Entry[], { replaces, origin, dependencies }: Update): Entry[] {
  const [find, dependants] = [byOrigin(entries), dependantsIn(entries)];
  const linked = new Set([replaces, ...needsOf({ origin, dependencies }, find)]);
  for (const entry of linked)
    for (const other of [...needsOf(entry, find), ...(dependants.get(entry) ?? [])]) linked.add(other);
  return [...linked];
}
