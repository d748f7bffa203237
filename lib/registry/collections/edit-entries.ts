import type { EntryMove } from "../../format/collections.ts";
import { PlugportError } from "../../format/errors.ts";
import { nameKey, parsePluginRequest, splitId } from "../../format/identity.ts";
import { withdrawn } from "../../format/withdrawn.ts";
import { onlyPluginNamed } from "../plugins/find-by-name.ts";
import { getSpec } from "../plugins/get-spec.ts";
import type { PluginName } from "../plugins/lookup.ts";
import { followRenames } from "../plugins/renames.ts";
import type { Context } from "../registry.ts";
import { dependantsIn, requireEntry, withoutOrphans, type Entry } from "./entries.ts";
import { wasAccepted } from "./listed-before.ts";
import { withHistory } from "./moves.ts";
import { planChange, type Request } from "./plan-change.ts";
import { changeEntries } from "./save-entries.ts";

/** One that is named with a version is pinned to it. The others take their current release, and follow from there. */
export function addEntries(context: Context, collection: string, plugins: string[]): Promise<{ moves: EntryMove[] }> {
  return changeEntries(context, collection, async (curated) => {
    const requests: Request[] = [];
    const listed = await byTodaysId(context, curated.entries);
    for (const typed of new Set(plugins)) requests.push(await requestFor(context, listed, typed));
    // What a new plugin needs is no way past the review of an entry that is here already.
    const entries = await planChange(context, curated, requests, async (spec) =>
      listed.has(nameKey(spec.id)) ? wasAccepted(context, curated, spec) : !curated.rejected.has(spec.release),
    );
    return { entries: withHistory(curated.entries, entries), action: "add" };
  });
}

export function pinEntry(
  context: Context,
  { marketplace, name }: PluginName,
  pinned: boolean,
): Promise<{ moves: EntryMove[] }> {
  return changeEntries(context, marketplace, (curated) => {
    const entry = requireEntry(curated, name);
    // Until it is judged again, nothing true is known of why a release waits.
    const changed = { ...entry, pinned, waitingState: pinned ? ("pinned" as const) : null };
    const entries = curated.entries.map((each) => (each === entry ? changed : each));
    return { entries, action: pinned ? "pin" : "unpin", detail: `${entry.origin}@${entry.version}` };
  });
}

/** What only it needed goes with it. */
export function removeEntry(context: Context, { marketplace, name }: PluginName): Promise<{ moves: EntryMove[] }> {
  return changeEntries(context, marketplace, (curated) => {
    const entry = requireEntry(curated, name, true);
    const dependants = dependantsIn(curated.entries).get(entry) ?? [];
    if (dependants.length > 0)
      throw new PlugportError(
        "still-needed",
        `${entry.name} is needed by ${dependants.map((each) => each.name).join(", ")}.`,
        "Remove what needs it first.",
      );
    return { entries: withoutOrphans(curated.entries.filter((each) => each !== entry)), action: "remove-entry" };
  });
}

/** Each entry under its origin's id, and under the one that this has since been renamed to. */
async function byTodaysId(context: Context, entries: Entry[]): Promise<Map<string, Entry>> {
  const listed = new Map(entries.map((entry) => [nameKey(entry.origin), entry]));
  for (const entry of entries) {
    const { marketplace, name } = await followRenames(context, splitId(entry.origin), null);
    const id = nameKey(`${marketplace}/${name}`);
    if (!listed.has(id)) listed.set(id, entry);
  }
  return listed;
}

async function requestFor(context: Context, entries: Map<string, Entry>, typed: string): Promise<Request> {
  const { marketplace, name, version } = parsePluginRequest(typed);
  const spec = await getSpec(
    context,
    marketplace === null ? await onlyPluginNamed(context, name) : { marketplace, name },
    version,
  );
  if (spec.status !== "active")
    throw new PlugportError(`release-${spec.status}`, withdrawn(spec).message, "Name another version.");
  // Another collection's entry stands for its origin.
  const origin = spec.origin ?? spec.id;
  const listed = entries.get(nameKey(origin));
  if (version !== null) return { origin, version, replaces: listed, marks: { dependency: false, pinned: true } };
  // Adding it again is no way past a review.
  return { origin: listed?.origin ?? origin, version: listed?.version ?? spec.version, marks: { dependency: false } };
}
