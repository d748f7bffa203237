// The worker's look at the entries whose origins have moved on: each takes the new release, or notes why it waits.
import { setImmediate as yieldToOtherJobs } from "node:timers/promises";
import { eq, lte, or, sql } from "drizzle-orm";
import { LRUCache } from "lru-cache";
import { collectionEntries, collections } from "../../../db/collection-schema.ts";
import { prepared } from "../../../db/prepared.ts";
import { plugins, releases } from "../../../db/schema.ts";
import { attempt } from "../../format/attempt.ts";
import type { WaitingState } from "../../format/collections.ts";
import { isPlugportError } from "../../format/errors.ts";
import { groupBy } from "../../format/group-by.ts";
import { ITSELF } from "../access.ts";
import type { Context, Registry } from "../registry.ts";
import { findCollection } from "./collection-row.ts";
import { compareMove } from "./compare-move.ts";
import { findRelease, readEntries, type Curated, type Entry, type EntryRow } from "./entries.ts";
import { movesBetween, type Move } from "./moves.ts";
import { planUpdate, updateOf, type Update } from "./plan-update.ts";
import { isRowOf, isUnchanged, saveEntries } from "./save-entries.ts";

type Due = { name: string; key: string; currentId: number | null };
type Verdict = { entries: Entry[] } | { state: WaitingState; until?: number };

/** A yank that is undone, or a dependency that arrives, changes no entry's origin. */
const JUDGE_AGAIN_MS = 60_000;
const HOUR_MS = 3_600_000;

/** By the two releases' hashes, so that what waits is not read again each time it is judged. */
const changesWhatRuns = new LRUCache<string, boolean>({ max: 10_000 });

const selectDue = prepared((connection) =>
  connection
    .select({ name: collections.name, key: collectionEntries.key, currentId: plugins.currentReleaseId })
    .from(collectionEntries)
    .innerJoin(collections, eq(collections.id, collectionEntries.collectionId))
    .innerJoin(releases, eq(releases.id, collectionEntries.releaseId))
    .innerJoin(plugins, eq(plugins.id, releases.pluginId))
    .where(
      or(
        sql`${collectionEntries.seenId} is distinct from ${plugins.currentReleaseId}`,
        lte(collectionEntries.judgeAt, sql.placeholder("now")),
      ),
    ),
);

export async function followOrigins(registry: Registry, signal: AbortSignal): Promise<void> {
  const due = await selectDue(registry.db.read).execute({ now: Date.now() });
  for (const [name, entries] of groupBy(due, (each) => each.name))
    await followIn({ registry, viewer: ITSELF }, name, entries, signal).catch(console.error);
}

/** If a curator's change comes first, the rest is left for the next look. */
async function followIn(context: Context, name: string, due: Due[], signal: AbortSignal): Promise<void> {
  const { db } = context.registry;
  const collection = await findCollection(db.read, name);
  if (!collection) return;
  let curated = await readEntries(context, collection);
  let notes: [Entry, Partial<EntryRow>][] = [];
  for (const { key, currentId } of due) {
    await yieldToOtherJobs();
    const entry = curated.entries.find((each) => each.key === key);
    if (signal.aborted) return;
    if (!entry) continue;
    const update = await updateOf(context, entry);
    const verdict = update && (await judge(context, curated, update));
    if (verdict && "entries" in verdict) {
      if (!(await saveEntries(context, curated, { ...verdict, action: "follow" }))) return;
      const { revision } = curated.collection;
      curated = { collection: { ...collection, revision: revision + 1 }, entries: verdict.entries };
      // What kept them waiting may have gone with this move.
      notes = notes.map(([each, note]) => [each, { ...note, judgeAt: note.judgeAt && 0 }]);
      continue;
    }
    const [now, until] = [Date.now(), verdict?.until];
    const judgeAt = Math.min(now + JUDGE_AGAIN_MS, until !== undefined && until > now ? until : Infinity);
    notes.push([
      entry,
      {
        seenId: currentId,
        judgeAt: currentId === entry.releaseId ? null : judgeAt,
        waitingId: update && (await findRelease(context, update.origin, update.version)).releaseId,
        waitingState: verdict?.state ?? null,
        waitingUntil: until === undefined ? null : new Date(until).toISOString(),
      },
    ]);
  }
  const kept = new Set(curated.entries);
  await db.write(async (transaction) => {
    if (!(await isUnchanged(transaction, curated))) return;
    for (const [entry, note] of notes)
      if (kept.has(entry)) await transaction.update(collectionEntries).set(note).where(isRowOf(entry));
  });
}

async function judge(context: Context, curated: Curated, update: Update): Promise<Verdict> {
  if (update.replaces.rejected.includes(update.release)) return { state: "rejected" };
  if (update.replaces.pinned) return { state: "pinned" };
  const entries = await attempt(() => planUpdate(context, curated, update));
  if (isPlugportError(entries)) return { state: "conflict" };
  const moves = movesBetween(curated.entries, entries);
  // Age counts from when this registry first saw a release listed, since a commit can claim any date.
  const seenAt = Math.max(...moves.map(({ to }) => (to ? Date.parse(to.createdAt) : 0)));
  const until = seenAt + curated.collection.waitHours * HOUR_MS;
  for (const move of moves) if (await needsCurator(context, move)) return { state: "review", until };
  return until > Date.now() ? { state: "age", until } : { entries };
}

async function needsCurator({ registry }: Context, move: Move): Promise<boolean> {
  const { from, to } = move;
  if (to?.historical || (to && from && (from.pinned || from.rejected.includes(to.release)))) return true;
  const key = [from?.release, from?.status, from?.isVisible, to?.release].join(" ");
  const known = changesWhatRuns.get(key);
  if (known !== undefined) return known;
  const compared = await attempt(() => compareMove(registry.db.read, move, { files: 0, lines: 0 }));
  const answer = isPlugportError(compared) || compared.changesWhatRuns;
  changesWhatRuns.set(key, answer);
  return answer;
}
