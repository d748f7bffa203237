// A curator's word on the release that an entry has not taken.
import { setImmediate as yieldToRequests } from "node:timers/promises";
import type { EntryMove, Review, ReviewedMove } from "../../format/collections.ts";
import { PlugportError } from "../../format/errors.ts";
import type { PluginName } from "../plugins/lookup.ts";
import type { Context } from "../registry.ts";
import { requireCurated } from "./collection-row.ts";
import { compareMove } from "./compare-move.ts";
import { readEntries, requireEntry, type Curated } from "./entries.ts";
import { movesBetween, type Move } from "./moves.ts";
import { planUpdate, updateOf, type Update } from "./plan-update.ts";
import { changeEntries } from "./save-entries.ts";

const MOST_PATCHED = { files: 300, lines: 20_000 };

export async function reviewUpdate(context: Context, { marketplace, name }: PluginName): Promise<Review> {
  const { read } = context.registry.db;
  const curated = await readEntries(context, await requireCurated(context, read, marketplace, "read"));
  const update = await requireUpdate(context, curated, name);
  const all = movesBetween(curated.entries, await planUpdate(context, curated, update));
  const isOwn = ({ from }: Move): number => Number(from === update.replaces);
  const allowance = { ...MOST_PATCHED };
  const moves: ReviewedMove[] = [];
  for (const move of all.toSorted((a, b) => isOwn(b) - isOwn(a))) {
    const wasRejected = curated.rejected.has(move.to?.release ?? "");
    if ((move.to ?? move.from).isVisible) moves.push({ ...(await compareMove(read, move, allowance)), wasRejected });
    await yieldToRequests();
  }
  return { version: update.version, along: alongWith(update, all), moves };
}

/** Takes the release at once, whatever its age, and only if it and all that comes with it are what was reviewed. */
export function approveUpdate(
  context: Context,
  { marketplace, name }: PluginName,
  { version, along }: Pick<Review, "version" | "along">,
): Promise<{ moves: EntryMove[] }> {
  return changeEntries(context, marketplace, async (curated) => {
    const update = await requireUpdate(context, curated, name, version);
    const entries = await planUpdate(context, curated, update);
    const coming = alongWith(update, movesBetween(curated.entries, entries));
    if (coming.join() !== along.toSorted().join())
      throw outdated(
        `${name}@${version} would bring ${coming.join(", ") || "nothing"} along, which is not what you approved.`,
      );
    return { entries, action: "approve" };
  });
}

/** The entry stays where it is until its origin has yet another release. */
export function rejectUpdate(
  context: Context,
  { marketplace, name }: PluginName,
  version: string,
): Promise<{ moves: EntryMove[] }> {
  return changeEntries(context, marketplace, async (curated) => {
    const { replaces, release, origin } = await requireUpdate(context, curated, name, version);
    if (release === replaces.release)
      throw new PlugportError(
        "nothing-waiting",
        `${origin}@${version} is the same release under a new name.`,
        "Pin the entry to keep its old name.",
      );
    return { entries: curated.entries, rejects: [release], action: "reject", detail: `${origin}@${version}` };
  });
}

async function requireUpdate(context: Context, curated: Curated, name: string, version?: string): Promise<Update> {
  const entry = requireEntry(curated, name, true);
  const update = await updateOf(context, entry);
  if (!update)
    throw new PlugportError("nothing-waiting", `No release of ${entry.name} is waiting.`, "There is nothing to do.");
  if (version !== undefined && version !== update.version)
    throw outdated(`The release of ${entry.name} that is waiting is now ${update.version}.`);
  return update;
}

function alongWith({ replaces }: Update, moves: Move[]): string[] {
  return moves.flatMap(({ from, to }) => (to && from !== replaces ? `${to.name}@${to.version}` : [])).toSorted();
}

function outdated(message: string): PlugportError {
  return new PlugportError("review-outdated", message, "Review it again.");
}
