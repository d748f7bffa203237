// A release becomes a commit when a feed first lists it, so that indexing pays nothing for feeds that nobody uses.
import { setImmediate as yieldToRequests } from "node:timers/promises";
import { eq, sql } from "drizzle-orm";
import pLimit from "p-limit";
import type { Connection } from "../../../db/database.ts";
import { feedCommits, gitBlobs } from "../../../db/feed-schema.ts";
import { placeholders, prepared } from "../../../db/prepared.ts";
import { contents } from "../../../db/schema.ts";
import { sha256 } from "../../format/digest.ts";
import { changesFor, withChanges, type FileChanges } from "../../format/feed/served-files.ts";
import { commitOf, gitObject, type Commit, type GitFile } from "../../format/git/objects.ts";
import { adler32 } from "../../format/git/pack.ts";
import type { Dependency } from "../../format/model.ts";
import { compareText } from "../../format/text.ts";
import type { PluginFiles } from "../../format/tree/files.ts";
import { compress } from "../content/compression.ts";
import { readAllFiles } from "../content/read-files.ts";
import { insertBlob } from "../content/store-content.ts";
import type { Catalog } from "../marketplaces/catalog.ts";
import type { Registry } from "../registry.ts";

export interface Release {
  name: string;
  version: string;
  release: string;
  digest: string;
  /** As `servedDependencies` gives them. */
  dependencies: Dependency[];
}

const BATCH = 200;
/** So that only one release's files are in memory, and a large feed takes turns with the others. */
const oneAtATime = pLimit(1);

const selectCommit = prepared((connection) =>
  connection
    .select()
    .from(feedCommits)
    .where(eq(feedCommits.release, sql.placeholder("release"))),
);
const selectEntry = prepared((connection) =>
  connection
    .select({ entry: contents.entry })
    .from(contents)
    .where(eq(contents.hash, sql.placeholder("release")))
    .limit(1),
);
const insertGitBlob = prepared((connection) =>
  connection
    .insert(gitBlobs)
    .values(placeholders("hash", "id", "adler"))
    .onConflictDoNothing(),
);
const insertCommit = prepared((connection) =>
  connection
    .insert(feedCommits)
    .values(placeholders("release", "commit", "changesHash", "changesSize"))
    .onConflictDoNothing(),
);

/** Each release with its commit id. */
export async function withCommits<Each extends Release>(
  registry: Registry,
  catalog: Catalog,
  releases: Each[],
): Promise<(Each & { commit: string })[]> {
  const found: (Each & { commit: string })[] = [];
  const missing: Each[] = [];
  for (const release of releases) {
    const stored = await storedCommit(registry.db.read, catalog, release);
    if (stored) found.push({ ...release, commit: stored.commit });
    else missing.push(release);
  }
  if (missing.length === 0) return found;
  // Entries that share a folder then share one reading of it.
  missing.sort((a, b) => compareText(a.digest, b.digest));
  for (let at = 0; at < missing.length; at += BATCH)
    await oneAtATime(storeCommits, registry, catalog, missing.slice(at, at + BATCH));
  // Read back, since another process may have stored its own first.
  return [...found, ...(await withCommits(registry, catalog, missing))];
}

async function storeCommits({ db }: Registry, catalog: Catalog, releases: Release[]): Promise<void> {
  const blobs = new Map<string, typeof gitBlobs.$inferInsert>();
  const commits: (typeof feedCommits.$inferInsert)[] = [];
  let last: { digest: string; files: PluginFiles; gitFiles: GitFile[] } | undefined;
  const generated = new Map<string, Buffer>();
  for (const release of releases) {
    if (await storedCommit(db.read, catalog, release)) continue;
    const { digest } = release;
    if (last?.digest !== digest) {
      const read = await readAllFiles(db.read, digest);
      last = { digest, files: read, gitFiles: [] };
      for (const { path, executable, bytes, hash } of read.values()) {
        const blob = gitObject("blob", bytes);
        last.gitFiles.push({ path, executable, blob });
        if (!blobs.has(hash)) blobs.set(hash, { hash, id: blob.id, adler: adler32(bytes) });
      }
    }
    const [content] = await selectEntry(db.read).execute({ release: release.release });
    const changes = changesFor({ ...release, entry: content?.entry ?? {} }, last.files);
    const json = Buffer.from(JSON.stringify(changes));
    const [commit, changesHash] = [commitFor(release, last.gitFiles, changes).id, sha256(json)];
    commits.push({ release: keyOf(catalog, release), commit, changesHash, changesSize: json.length });
    generated.set(changesHash, await compress(json));
    await yieldToRequests();
  }
  if (commits.length === 0) return;
  await db.note(async (transaction) => {
    for (const [hash, deflated] of generated) await insertBlob(transaction).execute({ hash, deflated });
    for (const blob of blobs.values()) await insertGitBlob(transaction).execute(blob);
    for (const commit of commits) await insertCommit(transaction).execute(commit);
  });
}

export function commitFor({ name, version }: Release, own: GitFile[], changes: FileChanges): Commit {
  const served = withChanges(own, changes, (path, bytes) => ({
    path,
    executable: false,
    blob: gitObject("blob", bytes),
  }));
  return commitOf(served, `${name} ${version}`);
}

export async function storedCommit(
  connection: Connection,
  catalog: Catalog,
  release: Release,
): Promise<typeof feedCommits.$inferSelect | undefined> {
  return (await selectCommit(connection).execute({ release: keyOf(catalog, release) }))[0];
}

export function keyOf(catalog: Catalog, { name, version }: Release): string {
  return `${catalog.name}/${name}@${version}`;
}
