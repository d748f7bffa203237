import { createHash } from "node:crypto";
import { deflateSync } from "node:zlib";
import type { GitObject } from "./objects.ts";

const TYPE_CODES = { commit: 1, tree: 2, blob: 3 };
const ZLIB_HEADER = Buffer.from([0x78, 0x01]);
/** A write for each small file would cost more than the file. */
const CHUNK_BYTES = 256 * 1024;

/** A version 2 pack with no deltas, made as fast as its reader takes it. */
export async function* packOf(objects: GitObject[]): AsyncIterable<Buffer> {
  const checksum = createHash("sha1");
  let waiting: Uint8Array[] = [Buffer.from("PACK"), uint32(2), uint32(objects.length)];
  let size = 0;
  function take(): Buffer {
    const chunk = Buffer.concat(waiting);
    [waiting, size] = [[], 0];
    checksum.update(chunk);
    return chunk;
  }
  for (const object of objects) {
    const parts = await object.deflated();
    waiting.push(headerOf(object), ...parts);
    for (const { length } of parts) size += length;
    if (size >= CHUNK_BYTES) yield take();
  }
  yield Buffer.concat([take(), checksum.digest()]);
}

/** Node has no Adler-32 but the one that ends a zlib stream. */
export function adler32(bytes: Uint8Array): number {
  const stream = deflateSync(bytes, { level: 0 });
  return stream.readInt32BE(stream.length - 4);
}

/** Makes a zlib stream of bytes that are deflated already, so that serving them compresses nothing. */
export function zlibStream(rawDeflated: Uint8Array, checksum: number): Uint8Array[] {
  return [ZLIB_HEADER, rawDeflated, uint32(checksum >>> 0)];
}

function headerOf({ type, size }: GitObject): Buffer {
  const bytes = [(TYPE_CODES[type] << 4) | (size & 0x0f)];
  for (let rest = size >>> 4; rest > 0; rest >>>= 7) bytes.push(rest & 0x7f);
  return Buffer.from(bytes.map((byte, at) => (at < bytes.length - 1 ? byte | 0x80 : byte)));
}

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}
