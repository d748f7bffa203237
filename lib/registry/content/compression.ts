import { promisify } from "node:util";
import { constants, deflateRaw, deflateRawSync, inflateRaw, inflateRawSync } from "node:zlib";

/** Below this, handing a file to another thread costs more than the work itself. */
const THREAD_BYTES = 64 * 1024;
/** At zlib's usual level, compressing is the largest part of indexing. */
const QUICKLY = { level: constants.Z_BEST_SPEED };

export async function compress(bytes: Uint8Array): Promise<Buffer> {
  return bytes.length < THREAD_BYTES ? deflateRawSync(bytes, QUICKLY) : await promisify(deflateRaw)(bytes, QUICKLY);
}

export async function decompress(deflated: Buffer, size: number): Promise<Buffer> {
  return size < THREAD_BYTES ? inflateRawSync(deflated) : await promisify(inflateRaw)(deflated, { chunkSize: size });
}
