import { attempt } from "../../format/attempt.ts";
import type { EntryMove } from "../../format/collections.ts";
import { isPlugportError, PlugportError } from "../../format/errors.ts";
import type { PluginName } from "../plugins/lookup.ts";
import type { Context } from "../registry.ts";
import { byOrigin, requireEntry, usableReleases, type Entry, type Release } from "./entries.ts";
import { movesBetween, withHistoryUndone } from "./moves.ts";
import { planChange, type Request } from "./plan-change.ts";
import { changeEntries } from "./save-entries.ts";

/** Returns to the last release that the entry had and that is not withdrawn. `version`, if given, must be that one. */
export function rollBack(
  context: Context,
  { marketplace, name }: PluginName,
  version?: string,
): Promise<{ moves: EntryMove[] }> {
  return changeEntries(context, marketplace, async (curated) => {
    const entry = requireEntry(curated, name, true);
    const [target, ...companions] = lastStepOf(entry, await usableReleases(context, entry.history.flat()));
    if (!target || target.version !== (version ?? target.version))
      throw new PlugportError(
        "nothing-earlier",
        target
          ? `${entry.name} would now go back to ${target.version}.`
          : `${entry.name} has no earlier release here to go back to.`,
        "To take any release, add the plugin by that version.",
      );
    const own: Request = { ...target, replaces: entry };
    const alone = await attempt(() => planChange(context, curated, [own]));
    const isEnough =
      !isPlugportError(alone) && movesBetween(curated.entries, alone).filter(({ to }) => to).length === 1;
    // What must go back with it goes to where it was then, and not to a release that nobody has reviewed.
    const holderOf = byOrigin(curated.entries);
    const others = companions
      .map((release) => ({ ...release, replaces: holderOf(release.origin) }))
      .filter(({ replaces }) => !replaces?.pinned);
    const entries = isEnough ? alone : await planChange(context, curated, [own, ...others]);
    return { entries: withHistoryUndone(curated.entries, entries), action: "rollback" };
  });
}

/** The release to return to, then those that moved when it was left. */
export function lastStepOf({ history, releaseId }: Entry, usable: Map<number, Release>): Release[] {
  const step = history.find(([id = 0]) => id !== releaseId && usable.has(id)) ?? [];
  return step.flatMap((id) => usable.get(id) ?? []);
}
