import { pipeline, Readable } from "node:stream";
import { constants, createGzip } from "node:zlib";
import { pack } from "tar-stream";
import { errorMessage } from "../errors.ts";
import { CHUNK_BYTES } from "./archive.ts";
import type { PluginFile } from "./files.ts";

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
