import { setImmediate as yieldToOtherJobs } from "node:timers/promises";
import { and, eq, lt } from "drizzle-orm";
import type { Database } from "../../../db/database.ts";
import { contents, plugins } from "../../../db/schema.ts";
import { attempt } from "../../format/attempt.ts";
import { Diagnostics } from "../../format/diagnostics.ts";
import { JsonNode } from "../../format/json/json-node.ts";
import { ENTRY_FILE } from "../../format/marketplace/locations.ts";
import { readFiles } from "../../format/plugin/read-folder.ts";
import { READER_REVISION } from "../../format/plugin/revision.ts";
import { filesByPath, type PluginFile } from "../../format/tree/files.ts";
import { selectReleases } from "../plugins/select-releases.ts";
import { listFiles, readFile } from "./read-files.ts";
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
    const files: PluginFile[] = [];
    for (const file of await listFiles(db.read, row.digest))
      files.push({ ...file, bytes: await readFile(db.read, file) });
    const node = JsonNode.of({ ...row.entry, version: row.declaredVersion }, ENTRY_FILE);
    const input = {
      name: row.name,
      files: filesByPath(files),
      entry: node,
      folder: "",
      diagnostics: new Diagnostics(),
    };
    const outcome = await attempt(() => readFiles(input, row.format));
    if (!(outcome instanceof Error) && outcome.status === "ok") await writer.add(outcome);
    await yieldToOtherJobs();
  }
  await writer.flush();
}
