import { eq } from "drizzle-orm";
import { jobs } from "../../../db/job-schema.ts";
import { marketplaces } from "../../../db/schema.ts";
import { READER_REVISION } from "../../format/plugin/revision.ts";
import type { Snapshot } from "../../sources/open-source.ts";
import { hasWalkToRetry, insertJob } from "../jobs/enqueue-job.ts";
import { requireSameRow, succeededNow, type MarketplaceRow } from "../marketplaces/marketplace-row.ts";
import type { Registry } from "../registry.ts";
import type { Reach } from "./reach.ts";
import { havePinsMoved, type RemoteEntry } from "./remote-entries.ts";
import type { Run } from "./run.ts";

export async function isUnchanged(
  row: MarketplaceRow,
  { snapshot, reach, previous, isPoll }: { snapshot: Snapshot; reach: Reach; previous: RemoteEntry[]; isPoll: boolean },
): Promise<boolean> {
  const { commit, credentialed } = snapshot;
  if (commit === null || commit !== row.commit || row.readerRevision !== READER_REVISION) return false;
  if ((credentialed ?? row.private) !== row.private) return false;
  return !(await havePinsMoved(previous, reach.fetcher, reach.entryPolicy(row.source, row.private), isPoll));
}

/** Someone who asked gets the last report again. A poll leaves only its time. */
export async function recordNoChange(
  { db }: Registry,
  known: MarketplaceRow,
  isPoll: boolean,
  run: Run,
): Promise<void> {
  await db.note(async (transaction) => {
    const row = await requireSameRow(transaction, known);
    const isRow = eq(marketplaces.id, row.id);
    if (isPoll) {
      await transaction.update(marketplaces).set(succeededNow()).where(isRow);
      if (await hasWalkToRetry(transaction, row.source))
        await insertJob(transaction, { kind: "history", name: row.name }, row.source);
      return run.finish(transaction, null);
    }
    const [last] = await transaction.select({ report: jobs.report }).from(jobs).where(eq(jobs.id, row.jobId));
    if (!last?.report) throw new Error(`The last report of ${row.name} is missing`);
    for (const entry of last.report.plugins) if (entry.status === "ok") entry.change = "unchanged";
    await transaction
      .update(marketplaces)
      .set({ ...succeededNow(), jobId: run.jobId })
      .where(isRow);
    // It does nothing, unless the last walk failed.
    await insertJob(transaction, { kind: "history", name: row.name }, row.source);
    await run.finish(transaction, { ...last.report, delisted: [], renamed: [] });
  });
}
