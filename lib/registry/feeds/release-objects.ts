import { eq, sql } from "drizzle-orm";
import { LRUCache } from "lru-cache";
import type { Connection } from "../../../db/database.ts";
import { gitBlobs } from "../../../db/feed-schema.ts";
import { prepared } from "../../../db/prepared.ts";
import { files } from "../../../db/schema.ts";
import type { FileChanges } from "../../format/feed/served-files.ts";
import type { GitFile, GitObject } from "../../format/git/objects.ts";
import { zlibStream } from "../../format/git/pack.ts";
import { decodeText } from "../../format/text.ts";
import { readDeflated, readFile } from "../content/read-files.ts";
import type { Catalog } from "../marketplaces/catalog.ts";
import { commitFor, keyOf, storedCommit, type Release } from "./release-commits.ts";

const LARGEST_KEPT = 2 * 1024 * 1024;
/** What an object takes besides its bytes. */
const OBJECT_BYTES = 500;

/** By commit, so an entry can never be stale. Access is checked before every look. */
const kept = new LRUCache<string, GitObject[]>({ maxSize: 32 * 1024 * 1024 });

const selectGitFiles = prepared((connection) =>
  connection
    .select({
      path: files.path,
      executable: files.executable,
      size: files.size,
      hash: files.hash,
      id: gitBlobs.id,
      adler: gitBlobs.adler,
    })
    .from(files)
    .innerJoin(gitBlobs, eq(gitBlobs.hash, files.hash))
    .where(eq(files.digest, sql.placeholder("digest"))),
);

/** A large release's files are read only as its pack is sent. */
export async function objectsOf(
  connection: Connection,
  catalog: Catalog,
  release: Release & { commit: string },
): Promise<GitObject[]> {
  const known = kept.get(release.commit);
  if (known) return known;
  const objects = await readObjects(connection, catalog, release);
  const size = objects.reduce((sum, object) => sum + object.size + OBJECT_BYTES, 0);
  if (size > LARGEST_KEPT) return objects;
  const loaded: GitObject[] = [];
  for (const object of objects) {
    const parts = Promise.resolve(await object.deflated());
    loaded.push({ ...object, deflated: () => parts });
  }
  kept.set(release.commit, loaded, { size });
  return loaded;
}

async function readObjects(connection: Connection, catalog: Catalog, release: Release): Promise<GitObject[]> {
  const stored = await storedCommit(connection, catalog, release);
  if (!stored) throw new Error(`${keyOf(catalog, release)} has no commit`);
  const changes: FileChanges = JSON.parse(
    decodeText(await readFile(connection, { hash: stored.changesHash, size: stored.changesSize })),
  );
  const own = (await selectGitFiles(connection).execute({ digest: release.digest })).map(
    ({ path, executable, size, hash, id, adler }): GitFile => ({
      path,
      executable,
      blob: { type: "blob", id, size, deflated: async () => zlibStream(await readDeflated(connection, hash), adler) },
    }),
  );
  const { id, objects } = commitFor(release, own, changes);
  if (id !== stored.commit) throw new Error(`The files of ${keyOf(catalog, release)} no longer make its commit`);
  return objects;
}
