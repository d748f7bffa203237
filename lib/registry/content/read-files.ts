// These take no viewer: call them only with the digest of a release that the viewer has been allowed to see.
import { and, eq, sql } from "drizzle-orm";
import type { Connection } from "../../../db/database.ts";
import { prepared } from "../../../db/prepared.ts";
import { blobs, files } from "../../../db/schema.ts";
import { filesByPath, type PluginFile, type PluginFiles } from "../../format/tree/files.ts";
import { decompress } from "./compression.ts";

export type StoredFile = typeof files.$inferSelect;

const ofDigest = eq(files.digest, sql.placeholder("digest"));
const selectFiles = prepared((connection) => connection.select().from(files).where(ofDigest).orderBy(files.path));
const selectFile = prepared((connection) =>
  connection
    .select()
    .from(files)
    .where(and(ofDigest, eq(files.path, sql.placeholder("path")))),
);
const selectBlob = prepared((connection) =>
  connection
    .select()
    .from(blobs)
    .where(eq(blobs.hash, sql.placeholder("hash"))),
);

export async function listFiles(connection: Connection, digest: string): Promise<StoredFile[]> {
  return await selectFiles(connection).execute({ digest });
}

export async function findFile(connection: Connection, digest: string, path: string): Promise<StoredFile | undefined> {
  return (await selectFile(connection).execute({ digest, path }))[0];
}

export async function readFile(
  connection: Connection,
  { hash, size }: Pick<StoredFile, "hash" | "size">,
): Promise<Uint8Array> {
  return decompress(await readDeflated(connection, hash), size);
}

export async function readAllFiles(connection: Connection, digest: string): Promise<PluginFiles> {
  const read: PluginFile[] = [];
  for (const file of await listFiles(connection, digest))
    read.push({ ...file, bytes: await readFile(connection, file) });
  return filesByPath(read);
}

/** With no zlib header or checksum. */
export async function readDeflated(connection: Connection, hash: string): Promise<Buffer> {
  const [blob] = await selectBlob(connection).execute({ hash });
  if (!blob) throw new Error(`The database has no content for ${hash}`);
  return blob.deflated;
}
