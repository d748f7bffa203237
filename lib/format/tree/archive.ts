import { pipeline, Readable } from "node:stream";
import { pipeline as pipe } from "node:stream/promises";
import { constants, createGunzip, createGzip } from "node:zlib";
import { extract, pack, type Header } from "tar-stream";
import { errorMessage, isPlugportError, PlugportError } from "../errors.ts";
import { LIMITS, withinLimit } from "../limits.ts";
import { quote } from "../text.ts";
import { filesByPath, pluginFile, type PluginFile, type PluginFiles } from "./files.ts";
import { memoryTree, type HeldFile } from "./memory-tree.ts";
import { createAdmission, unsafePath } from "./paths.ts";
import type { Tree } from "./tree.ts";

/** Room for each file's header, long name and padding. */
const TAR_OVERHEAD = LIMITS.pluginFiles * 4096;
/** Each chunk is a trip to another thread. */
const CHUNK_BYTES = 128 * 1024;

/** A gzipped tar of the files, with no enclosing folder, made as fast as its reader takes it. */
export function packArchive(files: AsyncIterable<Omit<PluginFile, "hash">>): Readable {
  const tar = pack();
  const addAll = async (): Promise<void> => {
    for await (const { path, bytes, executable } of files) {
      const header = { name: path, mode: executable ? 0o755 : 0o644, mtime: new Date(0) };
      await new Promise<void>((resolve, reject) => {
        tar.entry(header, Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), (error) =>
          error ? reject(error) : resolve(),
        );
      });
    }
    tar.finalize();
  };
  addAll().catch((error: unknown) => tar.destroy(new Error(errorMessage(error))));
  // A failure destroys the returned stream, which is where the reader meets it.
  return pipeline(Readable.from(tar), createGzip({ level: constants.Z_BEST_SPEED, chunkSize: CHUNK_BYTES }), () => {});
}

/** Reads a release's archive into memory. Nothing in it is trusted: only plain files within the limits get through. */
export async function unpackArchive(gzipped: AsyncIterable<Uint8Array>): Promise<PluginFiles> {
  const files = await unpack(gzipped, ({ name, type }) => {
    if (type !== "file") throw badArchive(`${quote(name)} is not a plain file`);
    return name;
  });
  return filesByPath(files.map(({ path, bytes, executable }) => pluginFile(path, bytes, executable)));
}

/** Reads an npm tarball, without the one folder that encloses its files. */
export async function unpackPackage(gzipped: AsyncIterable<Uint8Array>): Promise<Tree> {
  const files = await unpack(gzipped, ({ name, type }) => {
    if (type !== "file" && type !== "symlink") throw badArchive(`${quote(name)} is not a plain file`);
    const [folder, ...names] = name.split("/").filter((part) => part !== ".");
    if (!folder || folder === ".." || names.length === 0) throw unsafePath(name, "is not in the package's folder");
    return names.join("/");
  });
  return memoryTree(files);
}

async function unpack(gzipped: AsyncIterable<Uint8Array>, pathOf: (header: Header) => string): Promise<HeldFile[]> {
  const tar = extract();
  try {
    const [files] = await Promise.all([
      readEntries(tar, pathOf),
      pipe(
        gzipped,
        createGunzip({ chunkSize: CHUNK_BYTES }),
        withinLimit("pluginBytes", "The archive", TAR_OVERHEAD),
        tar,
      ),
    ]);
    return files;
  } catch (error) {
    if (isPlugportError(error)) throw error;
    throw badArchive(errorMessage(error));
  }
}

async function readEntries(tar: ReturnType<typeof extract>, pathOf: (header: Header) => string): Promise<HeldFile[]> {
  const admit = createAdmission();
  const files: HeldFile[] = [];
  try {
    for await (const entry of tar) {
      const { type, size, mode, linkname } = entry.header;
      let path: string | null = null;
      try {
        if (type !== "directory") admit((path = pathOf(entry.header)), size + (linkname?.length ?? 0));
      } catch (error) {
        // Leaving the loop would close the stream first, and the cause would be lost behind "premature close".
        if (error instanceof Error) tar.destroy(error);
        throw error;
      }
      const chunks: Uint8Array[] = [];
      for await (const chunk of entry) if (chunk instanceof Uint8Array) chunks.push(chunk);
      if (path === null) continue;
      const isLink = type === "symlink";
      const bytes = isLink ? Buffer.from(linkname ?? "") : Buffer.concat(chunks);
      files.push({ path, kind: isLink ? "link" : "file", bytes, executable: (mode & 0o100) !== 0 });
    }
  } finally {
    tar.destroy();
  }
  return files;
}

function badArchive(reason: string): PlugportError {
  return new PlugportError(
    "bad-archive",
    `The archive cannot be read: ${reason}.`,
    "Try again. If it fails the same way, tell whoever serves it.",
  );
}
