import { nameKey, splitId } from "../../format/identity.ts";
import { followRenames } from "../plugins/renames.ts";
import type { Context } from "../registry.ts";
import type { Entry } from "./entries.ts";

/** In lower case. */
export async function todaysId(context: Context, id: string): Promise<string> {
  const { marketplace, name } = await followRenames(context, splitId(id), null);
  return nameKey(`${marketplace}/${name}`);
}

/** Each entry under its origin's id, and under the one that this has since been renamed to. */
export async function byTodaysId(context: Context, entries: Entry[]): Promise<Map<string, Entry>> {
  const listed = new Map(entries.map((entry) => [nameKey(entry.origin), entry]));
  for (const entry of entries) {
    const id = await todaysId(context, entry.origin);
    if (!listed.has(id)) listed.set(id, entry);
  }
  return listed;
}
