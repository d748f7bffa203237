import { spawnGit } from "./run-git.ts";

export interface ObjectReader {
  read(id: string): Promise<Uint8Array>;
  close(): void;
}

interface Request {
  resolve(bytes: Uint8Array): void;
  reject(error: Error): void;
}

const LINE_FEED = 0x0a;

/** One `git cat-file --batch` for a whole repository. Requests are pipelined, and answered in order. */
export function openObjectReader(repository: string, signal: AbortSignal): ObjectReader {
  const git = spawnGit(repository, ["cat-file", "--batch"], { signal });
  const waiting = new Map<number, Request>();
  let [asked, answered] = [0, 0];
  let failure: Error | null = null;
  let header = "";
  let body: { bytes: Buffer; filled: number } | null = null;

  function fail(error: Error): void {
    failure ??= error;
    for (const request of waiting.values()) request.reject(failure);
    waiting.clear();
  }

  /** Takes what it can of one answer, which is "<id> <type> <size>\n<bytes>\n", and returns the rest. */
  function take(chunk: Buffer): Buffer {
    if (body) {
      const copied = chunk.copy(body.bytes, body.filled);
      body.filled += copied;
      if (body.filled === body.bytes.length) {
        waiting.get(answered)?.resolve(body.bytes.subarray(0, -1));
        waiting.delete(answered++);
        body = null;
      }
      return chunk.subarray(copied);
    }
    const end = chunk.indexOf(LINE_FEED);
    header += chunk.toString("latin1", 0, end < 0 ? chunk.length : end);
    if (end < 0) return Buffer.alloc(0);
    const size = Number(header.split(" ")[2]);
    if (Number.isInteger(size)) body = { bytes: Buffer.allocUnsafe(size + 1), filled: 0 };
    else fail(new Error(`git cannot read an object: ${header}`));
    header = "";
    return chunk.subarray(end + 1);
  }

  git.stdout.on("data", (chunk: Buffer) => {
    for (let rest = chunk; rest.length > 0;) rest = take(rest);
  });
  git.stderr.resume();
  git.stdin.on("error", fail);
  git.on("error", fail).on("close", () => fail(new Error("git stopped before every file was read")));

  return {
    read: (id) =>
      new Promise((resolve, reject) => {
        if (failure) throw failure;
        waiting.set(asked++, { resolve, reject });
        // One write for all the files of a plugin.
        if (!git.stdin.writableCorked) {
          git.stdin.cork();
          setImmediate(() => git.stdin.uncork());
        }
        git.stdin.write(`${id}\n`);
      }),
    close: () => void git.stdin.end(),
  };
}
