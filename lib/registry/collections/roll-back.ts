import { attempt } from "../../format/attempt.ts";
import type { EntryMove } from "../../format/collections.ts";
import { isPlugportError, PlugportError } from "../../format/errors.ts";
import type { InstallSpec } from "../../format/model.ts";
import type { PluginName } from "../plugins/lookup.ts";
import type { Context } from "../registry.ts";
import {
  byOrigin,
  findRelease,
  requireEntry,
  usableReleases,
  type Curated,
  type Entry,
  type Release,
} from "./entries.ts";
import { wasAccepted } from "./listed-before.ts";
import { movesBetween } from "./moves.ts";
import { planChange, type Request } from "./plan-change.ts";
import { changeEntries } from "./save-entries.ts";

/**
 * Returns to the last release that the entry had and that is not withdrawn; `version`, if given, must be that one.
 * Whatever goes back with it goes only to a release that was let in before. What they leave is rejected, or following
 * would take it again.
 */
export function rollBack(
  context: Context,
  { marketplace, name }: PluginName,
  version?: string,
): Promise<{ moves: EntryMove[] }> {
  return changeEntries(context, marketplace, async (curated) => {
    const entry = requireEntry(curated, name, true);
    const [target, ...companions] = lastStepOf(curated, entry, await usableReleases(context, entry.history.flat()));
    if (!target || target.version !== (version ?? target.version))
      throw new PlugportError(
        "nothing-earlier",
        target
          ? `${entry.name} would now go back to ${target.version}.`
          : `${entry.name} has no earlier release here to go back to.`,
        "To take any release, add the plugin by that version.",
      );
    const mayTake = (spec: InstallSpec): Promise<boolean> => wasAccepted(context, curated, spec);
    const own = await requestFor(context, target, entry);
    let entries = await attempt(() => planChange(context, curated, [own], mayTake));
    if (isPlugportError(entries)) {
      const holderOf = byOrigin(curated.entries);
      const others = companions.filter(({ origin }) => !holderOf(origin)?.pinned);
      const requests = await Promise.all(
        others.map((release) => requestFor(context, release, holderOf(release.origin))),
      );
      entries = await planChange(context, curated, [own, ...requests], mayTake);
    }
    const rejects = movesBetween(curated.entries, entries).flatMap(({ from, to }) =>
      from && to && from.release !== to.release ? from.release : [],
    );
    return { entries, action: "rollback", rejects };
  });
}

/** The release to return to, then those that moved when it was left. Earlier rollbacks count through their rejections. */
export function lastStepOf(
  { rejected }: Curated,
  { history, release }: Entry,
  usable: Map<number, Release>,
): Release[] {
  const earlier = (id = 0): Release[] => [usable.get(id) ?? []].flat().filter((each) => !rejected.has(each.release));
  const step = history.find(([id]) => earlier(id).some((each) => each.release !== release)) ?? [];
  return step.flatMap((id) => earlier(id));
}

/** Under today's name, where a rename has copied the release there. */
async function requestFor(context: Context, { origin, version, release }: Release, replaces?: Entry): Promise<Request> {
  const copy = replaces && (await attempt(() => findRelease(context, replaces.origin, version)));
  return {
    origin: copy && !isPlugportError(copy) && copy.release === release ? copy.origin : origin,
    version,
    replaces,
  };
}
