// Archives are unpacked in one step and not as streams, which for a typical plugin is much quicker.
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import { unpackTar, type TarHeader } from "modern-tar";
import { errorCode, errorMessage, isPlugportError, PlugportError } from "../errors.ts";
import { limitError, LIMITS, withinLimit } from "../limits.ts";
import { quote } from "../text.ts";
import { filesByPath, pluginFile, type PluginFiles } from "./files.ts";
import { memoryTree, type HeldFile } from "./memory-tree.ts";
import { createAdmission, unsafePath } from "./paths.ts";
import type { Tree } from "./tree.ts";

/** Room for each file's header, long name and padding. */
const TAR_OVERHEAD = LIMITS.pluginFiles * 4096;
/** Each chunk is a trip to another thread. */
export const CHUNK_BYTES = 128 * 1024;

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

async function unpack(gzipped: AsyncIterable<Uint8Array>, pathOf: (header: TarHeader) => string): Promise<HeldFile[]> {
  const admit = createAdmission();
  function admitted(header: TarHeader): TarHeader {
    const path = pathOf(header);
    admit(path, header.size + (header.linkname?.length ?? 0));
    // Without the slash, a name of nothing but spaces would be dropped.
    return { ...header, name: `/${path}` };
  }
  try {
    const chunks: Uint8Array[] = [];
    for await (const chunk of withinLimit("pluginBytes", "The archive", TAR_OVERHEAD)(gzipped)) chunks.push(chunk);
    const tar = await promisify(gunzip)(Buffer.concat(chunks), {
      chunkSize: CHUNK_BYTES,
      maxOutputLength: LIMITS.pluginBytes + TAR_OVERHEAD,
    });
    const entries = await unpackTar(tar, { strict: true, filter: ({ type }) => type !== "directory", map: admitted });
    return entries.map(({ header: { name, type, mode = 0, linkname = "" }, data = new Uint8Array() }) => ({
      path: name.slice(1),
      kind: type === "symlink" ? "link" : "file",
      bytes: type === "symlink" ? Buffer.from(linkname) : Buffer.from(data.buffer, data.byteOffset, data.length),
      executable: (mode & 0o100) !== 0,
    }));
  } catch (error) {
    if (isPlugportError(error)) throw error;
    if (errorCode(error) === "ERR_BUFFER_TOO_LARGE") throw limitError("pluginBytes", "The archive");
    throw badArchive(errorMessage(error).replace(/\.$/, ""));
  }
}

function badArchive(reason: string): PlugportError {
  return new PlugportError(
    "bad-archive",
    `The archive cannot be read: ${reason}.`,
    "Try again. If it fails the same way, tell whoever serves it.",
  );
}
