import { attempt } from "../../format/attempt.ts";
import { isPlugportError } from "../../format/errors.ts";
import { splitId } from "../../format/identity.ts";
import { getSpec } from "../plugins/get-spec.ts";
import type { Context } from "../registry.ts";
import type { Curated, Entry } from "./entries.ts";
import { withHistory } from "./moves.ts";
import { planChange, type Request } from "./plan-change.ts";

export type Update = Request & { release: string; replaces: Entry };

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
  const others: Update[] = [];
  for (const entry of alone.code === "version-conflict" ? curated.entries : []) {
    if (entry === update.replaces || entry.pinned || entry.dependencies.length === 0) continue;
    const other = await updateOf(context, entry);
    if (other && !entry.rejected.includes(other.release)) others.push(other);
  }
  const together = others.length > 0 ? await attempt(() => planChange(context, curated, [update, ...others])) : alone;
  if (isPlugportError(together)) throw alone;
  return withHistory(curated.entries, together);
}
