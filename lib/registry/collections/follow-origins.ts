// The worker's look at the entries whose origins have moved on: each takes the new release, or notes why it waits.
import { setImmediate as yieldToOtherJobs } from "node:timers/promises";
import { eq, lte, or, sql } from "drizzle-orm";
import { collectionEntries, collections } from "../../../db/collection-schema.ts";
import { prepared } from "../../../db/prepared.ts";
import { plugins, releases } from "../../../db/schema.ts";
import { groupBy } from "../../format/group-by.ts";
import { ITSELF } from "../access.ts";
import { successors } from "../plugins/select-releases.ts";
import type { Context, Registry } from "../registry.ts";
import { findCollection } from "./collection-row.ts";
import { findRelease, readEntries, type Entry, type EntryRow } from "./entries.ts";
import { judgeUpdate } from "./judge-update.ts";
import { updateOf } from "./plan-update.ts";
import { isRowOf, isUnchanged, saveEntries } from "./save-entries.ts";

type Due = { name: string; key: string; currentId: number | null };

/** A yank that is undone, or a dependency that arrives, changes no entry's origin. */
const JUDGE_AGAIN_MS = 10 * 60_000;

const offered = sql<number | null>`coalesce(${plugins.currentReleaseId}, ${successors.currentReleaseId})`;
const selectDue = prepared((connection) =>
  connection
    .select({ name: collections.name, key: collectionEntries.key, currentId: offered })
    .from(collectionEntries)
    .innerJoin(collections, eq(collections.id, collectionEntries.collectionId))
    .innerJoin(releases, eq(releases.id, collectionEntries.releaseId))
    .innerJoin(plugins, eq(plugins.id, releases.pluginId))
    .leftJoin(successors, eq(successors.id, plugins.renamedToId))
    .where(
      or(
        sql`${collectionEntries.seenId} is distinct from ${offered}`,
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
  const notes: [Entry, Partial<EntryRow>][] = [];
  /** How many were noted before the last move, which may have taken away what kept them waiting. */
  let outdated = 0;
  for (const { key, currentId } of due) {
    await yieldToOtherJobs();
    const entry = curated.entries.find((each) => each.key === key);
    if (signal.aborted) return;
    if (!entry) continue;
    const update = await updateOf(context, entry);
    const verdict = update && (await judgeUpdate(context, curated, update));
    if (verdict && "entries" in verdict) {
      if (!(await saveEntries(context, curated, { ...verdict, action: "follow" }))) return;
      const { revision } = curated.collection;
      curated = { ...curated, collection: { ...collection, revision: revision + 1 }, entries: verdict.entries };
      outdated = notes.length;
      continue;
    }
    const until = verdict?.until;
    const judgeAt = verdict?.state === "age" ? until : Date.now() + JUDGE_AGAIN_MS;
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
  await db.note(async (transaction) => {
    if (!(await isUnchanged(transaction, curated))) return;
    for (const [at, [entry, note]] of notes.entries()) {
      const judgeAt = at < outdated ? note.judgeAt && 0 : note.judgeAt;
      if (kept.has(entry))
        await transaction
          .update(collectionEntries)
          .set({ ...note, judgeAt })
          .where(isRowOf(entry));
    }
  });
}
