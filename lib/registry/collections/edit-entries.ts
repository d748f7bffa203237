import type { EntryMove } from "../../format/collections.ts";
import { PlugportError } from "../../format/errors.ts";
import { nameKey, parsePluginRequest } from "../../format/identity.ts";
import { withdrawn } from "../../format/withdrawn.ts";
import { onlyPluginNamed } from "../plugins/find-by-name.ts";
import { getSpec } from "../plugins/get-spec.ts";
import type { PluginName } from "../plugins/lookup.ts";
import type { Context } from "../registry.ts";
import { dependantsIn, requireEntry, withoutOrphans, type Entry } from "./entries.ts";
import { wasAccepted } from "./listed-before.ts";
import { withHistory } from "./moves.ts";
import { planChange, type Request } from "./plan-change.ts";
import { changeEntries } from "./save-entries.ts";
import { byTodaysId, todaysId } from "./todays-ids.ts";

/** One that is named with a version is pinned to it. The others take their current release, and follow from there. */
export function addEntries(context: Context, collection: string, plugins: string[]): Promise<{ moves: EntryMove[] }> {
  return changeEntries(context, collection, async (curated) => {
    const requests: Request[] = [];
    const listed = await byTodaysId(context, curated.entries);
    for (const typed of new Set(plugins)) requests.push(await requestFor(context, listed, curated.rejected, typed));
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
    const entries = curated.entries.map((each) => (each === entry ? { ...entry, pinned } : each));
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

async function requestFor(
  context: Context,
  entries: Map<string, Entry>,
  rejected: Set<string>,
  typed: string,
): Promise<Request> {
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
  const listed = entries.get(nameKey(origin)) ?? entries.get(await todaysId(context, origin));
  if (version !== null) return { origin, version, replaces: listed, marks: { dependency: false, pinned: true } };
  if (!listed && rejected.has(spec.release))
    throw new PlugportError(
      "release-rejected",
      `This collection has rejected ${origin}@${spec.version}.`,
      "Name the version that you want, even if it is that one.",
    );
  // Adding it again is no way past a review.
  return { origin: listed?.origin ?? origin, version: listed?.version ?? spec.version, marks: { dependency: false } };
}
