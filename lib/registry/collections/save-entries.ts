import { and, eq, inArray } from "drizzle-orm";
import { collectionEntries, collectionReleases, rejections } from "../../../db/collection-schema.ts";
import type { Connection } from "../../../db/database.ts";
import type { EntryMove } from "../../format/collections.ts";
import { truncate } from "../../format/text.ts";
import { audit } from "../oversight/audit-log.ts";
import type { Context } from "../registry.ts";
import { findCollection, requireCurated, touch } from "./collection-row.ts";
import { readEntries, type Curated, type Entry, type EntryRow } from "./entries.ts";
import { describeMove, movesBetween } from "./moves.ts";

export interface Draft {
  entries: Entry[];
  /** The hashes of the releases that it rejects. A release that comes in is no longer rejected. */
  rejects?: string[];
  /** For the audit log, which lists the moves by itself. */
  action: string;
  detail?: string;
}

/** A curator's change. It is planned with no lock held, and planned again if another came first. */
export async function changeEntries(
  context: Context,
  name: string,
  plan: (curated: Curated) => Draft | Promise<Draft>,
): Promise<{ moves: EntryMove[] }> {
  const { registry } = context;
  for (;;) {
    const curated = await readEntries(context, await requireCurated(context, registry.db.read, name));
    const draft = await plan(curated);
    if (!(await saveEntries(context, curated, draft))) continue;
    registry.onJobQueued();
    const moves = movesBetween(curated.entries, draft.entries);
    return { moves: moves.filter(({ from, to }) => (to ?? from).isVisible).map(describeMove) };
  }
}

/** False if the collection has changed since it was read. */
export function saveEntries({ registry, viewer }: Context, curated: Curated, draft: Draft): Promise<boolean> {
  const { collection } = curated;
  return registry.db.write(async (transaction) => {
    if (!(await isUnchanged(transaction, curated))) return false;
    await writeEntries(transaction, curated.entries, draft.entries);
    await touch(transaction, collection);
    const moves = movesBetween(curated.entries, draft.entries);
    const [collectionId, arrivals] = [collection.id, moves.flatMap(({ to }) => to?.release ?? [])];
    await transaction
      .delete(rejections)
      .where(and(eq(rejections.collectionId, collectionId), inArray(rejections.release, arrivals)));
    for (const release of draft.rejects ?? [])
      await transaction.insert(rejections).values({ collectionId, release }).onConflictDoNothing();
    const described = moves
      .map(describeMove)
      .map(({ origin, from, to }) => `${origin} ${from ?? "new"} → ${to ?? "gone"}`);
    const detail = truncate(draft.detail ?? described.join(", "), 2000);
    await audit(transaction, viewer, `collection.${draft.action}`, collection.name, detail);
    return true;
  });
}

export async function isUnchanged(transaction: Connection, { collection }: Curated): Promise<boolean> {
  return (await findCollection(transaction, collection.name))?.revision === collection.revision;
}

export function isRowOf({ collectionId, key }: EntryRow): ReturnType<typeof and> {
  return and(eq(collectionEntries.collectionId, collectionId), eq(collectionEntries.key, key));
}

async function writeEntries(transaction: Connection, before: Entry[], after: Entry[]): Promise<void> {
  const [was, is] = [new Set(before), new Set(after)];
  for (const entry of before) if (!is.has(entry)) await transaction.delete(collectionEntries).where(isRowOf(entry));
  for (const entry of after.filter((each) => !was.has(each))) {
    const { collectionId, key, version } = collectionReleases;
    await transaction.insert(collectionEntries).values({ ...entry, judgeAt: 0 });
    await transaction
      .insert(collectionReleases)
      .values(entry)
      .onConflictDoUpdate({ target: [collectionId, key, version], set: { releaseId: entry.releaseId } });
  }
}
