import { and, eq, sql } from "drizzle-orm";
import type { Connection, Database } from "../../../db/database.ts";
import { placeholders, prepared } from "../../../db/prepared.ts";
import { blobs, contents, files } from "../../../db/schema.ts";
import { countRuns } from "../../format/capability-wording.ts";
import { MANIFEST_FILES } from "../../format/plugin/fields.ts";
import type { ReadPlugin } from "../../format/plugin/read-folder.ts";
import type { Plugin } from "../../format/plugin/read-plugin.ts";
import { READER_REVISION } from "../../format/plugin/revision.ts";
import { indexFiles } from "../../format/tree/file-index.ts";
import type { PluginFile } from "../../format/tree/files.ts";
import { compress } from "./compression.ts";
import { chargeStorage, type StorageQuota } from "./storage-quota.ts";

export interface ContentWriter {
  add(read: ReadPlugin): Promise<void>;
  flush(): Promise<void>;
}

type Content = Plugin & Pick<ReadPlugin, "findings"> & { manifestBytes: number };

const BATCH_BYTES = 8 * 1024 * 1024;
const BATCH_PLUGINS = 200;
const ROW_BYTES = 300;

export const findContent = prepared((connection) =>
  connection
    .select({ id: contents.id, readerRevision: contents.readerRevision })
    .from(contents)
    .where(and(eq(contents.hash, sql.placeholder("hash")), eq(contents.name, sql.placeholder("name")))),
);
const findBlob = prepared((connection) =>
  connection
    .select({ hash: blobs.hash })
    .from(blobs)
    .where(eq(blobs.hash, sql.placeholder("hash"))),
);
export const insertBlob = prepared((connection) =>
  connection.insert(blobs).values(placeholders("hash", "deflated")).onConflictDoNothing(),
);
const insertFile = prepared((connection) =>
  connection
    .insert(files)
    .values(placeholders("digest", "path", "hash", "executable", "size"))
    .onConflictDoNothing(),
);
const upsertContent = prepared((connection) =>
  connection
    .insert(contents)
    .values(
      placeholders(
        "hash",
        "name",
        "readerRevision",
        "digest",
        "format",
        "declaredVersion",
        "readme",
        "runs",
        "dependencies",
        "entry",
        "capabilities",
        "components",
        "tokens",
        "hosts",
        "findings",
      ),
    )
    .onConflictDoUpdate({
      target: [contents.hash, contents.name],
      set: {
        readerRevision: sql`excluded.reader_revision`,
        readme: sql`excluded.readme`,
        runs: sql`excluded.runs`,
        dependencies: sql`excluded.dependencies`,
        capabilities: sql`excluded.capabilities`,
        components: sql`excluded.components`,
        tokens: sql`excluded.tokens`,
        hosts: sql`excluded.hosts`,
        findings: sql`excluded.findings`,
      },
    }),
);

/** For a run that only reports. */
export const DISCARDING_WRITER: ContentWriter = { add: () => Promise.resolve(), flush: () => Promise.resolve() };

/** Stores plugins in batches, so that neither memory nor one transaction grows with the marketplace. */
export function createContentWriter(db: Database, quota?: StorageQuota): ContentWriter {
  let batch: [Content, PluginFile[]][] = [];
  const digests = new Set<string>();
  let newBlobs = new Map<string, Buffer>();
  let batchBytes = 0;

  async function flush(): Promise<void> {
    if (batch.length === 0) return;
    await db.write(async (transaction) => {
      if (quota) await chargeStorage(transaction, quota, sizeOf(batch, newBlobs));
      for (const [hash, deflated] of newBlobs) await insertBlob(transaction).execute({ hash, deflated });
      for (const [plugin, pluginFiles] of batch) await insertPlugin(transaction, plugin, pluginFiles);
    });
    [batch, newBlobs, batchBytes] = [[], new Map(), 0];
  }

  async function add({ plugin, findings, files: pluginFiles }: ReadPlugin): Promise<void> {
    const [known] = await findContent(db.read).execute({ hash: plugin.release, name: plugin.name });
    if (known?.readerRevision === READER_REVISION) return;
    // Entries that share a folder share its files.
    const newFiles = digests.has(plugin.digest) ? [] : [...pluginFiles.values()];
    digests.add(plugin.digest);
    for (const { hash, bytes } of newFiles) {
      batchBytes += bytes.length;
      if (newBlobs.has(hash) || (await findBlob(db.read).execute({ hash })).length > 0) continue;
      newBlobs.set(hash, await compress(bytes));
    }
    const manifestBytes = MANIFEST_FILES.reduce(
      (sum, path) => sum + (indexFiles(pluginFiles).file(path)?.bytes.length ?? 0),
      0,
    );
    batch.push([{ ...plugin, findings, manifestBytes }, newFiles]);
    if (batchBytes > BATCH_BYTES || batch.length >= BATCH_PLUGINS) await flush();
  }

  return { add, flush };
}

/** Files that are stored already still take a row each. The copies of its manifests that a feed may store are paid for now. */
function sizeOf(batch: [Content, PluginFile[]][], newBlobs: Map<string, Buffer>): number {
  const rows = batch.map(
    ([{ entry, capabilities, components, findings, manifestBytes }, own]) =>
      JSON.stringify([entry, capabilities, components, findings]).length + (own.length + 1) * ROW_BYTES + manifestBytes,
  );
  return [...rows, ...Array.from(newBlobs.values(), ({ length }) => length)].reduce((sum, size) => sum + size, 0);
}

async function insertPlugin(transaction: Connection, plugin: Content, pluginFiles: PluginFile[]): Promise<void> {
  for (const { path, hash, executable, bytes } of pluginFiles) {
    await insertFile(transaction).execute({ digest: plugin.digest, path, hash, executable, size: bytes.length });
  }
  const runs = countRuns(plugin.capabilities);
  await upsertContent(transaction).execute({ ...plugin, hash: plugin.release, readerRevision: READER_REVISION, runs });
}
