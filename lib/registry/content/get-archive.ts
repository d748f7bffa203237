import type { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { and, eq, sql } from "drizzle-orm";
import { LRUCache } from "lru-cache";
import type { Connection } from "../../../db/database.ts";
import { prepared } from "../../../db/prepared.ts";
import { contents, plugins } from "../../../db/schema.ts";
import { PlugportError } from "../../format/errors.ts";
import { splitId } from "../../format/identity.ts";
import type { PluginFile } from "../../format/tree/files.ts";
import { packArchive } from "../../format/tree/pack-archive.ts";
import { because } from "../../format/withdrawn.ts";
import { releaseIsVisible, sightOf } from "../access.ts";
import { lookup } from "../plugins/lookup.ts";
import { selectReleases } from "../plugins/select-releases.ts";
import type { Context } from "../registry.ts";
import { releaseStatus, withdrawalReason } from "../withdrawal/status.ts";
import { countInstall } from "./count-installs.ts";
import { listFiles, readFile, type StoredFile } from "./read-files.ts";

const LARGEST_KEPT = 2 * 1024 * 1024;

/** By digest, so an entry can never be stale. Access is checked before every look. */
const packed = new LRUCache<string, Buffer<ArrayBuffer>>({
  maxSize: 64 * 1024 * 1024,
  sizeCalculation: (archive) => archive.length,
});

const HOLDER = { pluginId: plugins.id, status: releaseStatus, reason: withdrawalReason };
const hasDigest = eq(contents.digest, sql.placeholder("digest"));
/** Those of one plugin. */
export const findHolders = lookup((connection, { isServed }) =>
  selectReleases(connection, HOLDER).where(and(hasDigest, isServed)),
);
const selectHolders = prepared((connection) =>
  selectReleases(connection, HOLDER).where(and(hasDigest, releaseIsVisible)),
);

/**
 * Checks that the viewer may have these files, and returns the function that packs them. Several plugins can have the
 * same files; `plugin` says whose they are meant as, and so whose revocation and install count apply.
 */
export async function getArchive(
  context: Context,
  digest: string,
  plugin = "",
): Promise<() => Promise<Buffer<ArrayBuffer> | Readable>> {
  const { db } = context.registry;
  const connection = db.read;
  const named = plugin ? await findHolders(context, splitId(plugin), { digest }) : [];
  const found = named.length > 0 ? named : await selectHolders(connection).execute({ digest, ...sightOf(context) });
  const [first] = found;
  if (!first) {
    throw new PlugportError(
      "archive-not-found",
      "No release here has that digest.",
      "Take the archive's address from an install spec.",
    );
  }
  if (found.every(({ status }) => status === "revoked")) {
    throw new PlugportError(
      "release-revoked",
      `The release with these files is revoked${because(first.reason)}`,
      "Install another release.",
    );
  }
  return async () => {
    if (found.every(({ pluginId }) => pluginId === first.pluginId)) countInstall(db, first.pluginId);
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
