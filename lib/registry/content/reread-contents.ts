import { setImmediate as yieldToOtherJobs } from "node:timers/promises";
import { and, eq, lt } from "drizzle-orm";
import type { Database } from "../../../db/database.ts";
import { contents, plugins } from "../../../db/schema.ts";
import { attempt } from "../../format/attempt.ts";
import { READER_REVISION } from "../../format/plugin/revision.ts";
import { selectReleases } from "../plugins/select-releases.ts";
import { readStored } from "./read-stored.ts";
import { createContentWriter } from "./store-content.ts";

/** Reads a marketplace's stored releases again once the reader has learnt more, so that old pages miss no capability. */
export async function rereadContents(db: Database, marketplaceId: number, signal: AbortSignal): Promise<void> {
  const { name, digest, format, declaredVersion, entry } = contents;
  const stale = await selectReleases(db.read, { name, digest, format, declaredVersion, entry }).where(
    and(eq(plugins.marketplaceId, marketplaceId), lt(contents.readerRevision, READER_REVISION)),
  );
  const writer = createContentWriter(db);
  for (const row of stale) {
    signal.throwIfAborted();
    const outcome = await attempt(() => readStored(db.read, row));
    if (!(outcome instanceof Error) && outcome.status === "ok") await writer.add(outcome);
    await yieldToOtherJobs();
  }
  await writer.flush();
}
