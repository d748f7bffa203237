import type { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { and, eq, sql } from "drizzle-orm";
import { LRUCache } from "lru-cache";
import type { Connection } from "../../../db/database.ts";
import { prepared } from "../../../db/prepared.ts";
import { contents, releases } from "../../../db/schema.ts";
import { PlugportError } from "../../format/errors.ts";
import { packArchive } from "../../format/tree/pack-archive.ts";
import type { PluginFile } from "../../format/tree/files.ts";
import { releaseIsVisible, sightOf } from "../access.ts";
import { selectReleases } from "../plugins/select-releases.ts";
import type { Context } from "../registry.ts";
import { listFiles, readFile, type StoredFile } from "./read-files.ts";

const LARGEST_KEPT = 2 * 1024 * 1024;

/** By digest, so an entry can never be stale. Access is checked before every look. */
const packed = new LRUCache<string, Buffer<ArrayBuffer>>({
  maxSize: 64 * 1024 * 1024,
  sizeCalculation: (archive) => archive.length,
});

const statusesOfDigest = prepared((connection) =>
  selectReleases(connection, { status: releases.status })
    .where(and(eq(contents.digest, sql.placeholder("digest")), releaseIsVisible))
    .groupBy(releases.status),
);

/** Checks that the viewer may have these files, and returns the function that packs them. */
export async function getArchive(
  { registry, viewer }: Context,
  digest: string,
): Promise<() => Promise<Buffer<ArrayBuffer> | Readable>> {
  const connection = registry.db.read;
  const found = await statusesOfDigest(connection).execute({ digest, ...sightOf(viewer) });
  if (found.length === 0) {
    throw new PlugportError(
      "archive-not-found",
      "No release here has that digest.",
      "Take the archive's address from an install spec.",
    );
  }
  if (found.every(({ status }) => status === "revoked")) {
    throw new PlugportError("release-revoked", "The release with these files is revoked.", "Install another release.");
  }
  return async () => {
    const kept = packed.get(digest);
    if (kept) return kept;
    const files = await listFiles(connection, digest);
    const archive = packArchive(withBytes(connection, files));
    if (files.reduce((sum, file) => sum + file.size, 0) > LARGEST_KEPT) return archive;
    const bytes = Buffer.from(await buffer(archive));
    packed.set(digest, bytes);
    return bytes;
  };
}

async function* withBytes(connection: Connection, files: StoredFile[]): AsyncIterable<PluginFile> {
  for (const file of files) yield { ...file, bytes: await readFile(connection, file) };
}
