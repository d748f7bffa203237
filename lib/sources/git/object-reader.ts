import { LIMITS, limitError } from "../../format/limits.ts";
import { spawnGit, type GitOptions } from "./run-git.ts";

export interface GitObject {
  id: string;
  size: number;
  /** Empty from a reader of sizes. */
  bytes: Buffer;
}

export interface ObjectReader {
  /** Null for an object that the repository lacks. */
  read(name: string): Promise<GitObject | null>;
  close(): void;
}

interface Request {
  resolve(object: GitObject | null): void;
  reject(error: Error): void;
}

const LINE_FEED = 0x0a;
const NOTHING = Buffer.alloc(0);

/** One `git cat-file` for a whole repository. Requests are pipelined, and answered in order. */
export function openObjectReader(repository: string, reads: "bytes" | "sizes", options: GitOptions): ObjectReader {
  const git = spawnGit(repository, ["cat-file", reads === "bytes" ? "--batch" : "--batch-check"], options);
  const waiting = new Map<number, Request>();
  let [asked, answered] = [0, 0];
  let failure: Error | null = null;
  let header = "";
  /** With no room for its bytes when it is being skipped. */
  let body: (GitObject & { filled: number }) | null = null;

  function fail(error: Error): void {
    failure ??= error;
    for (const request of waiting.values()) request.reject(failure);
    waiting.clear();
  }

  function answer(object: GitObject | null): void {
    waiting.get(answered)?.resolve(object);
    waiting.delete(answered++);
    body = null;
  }

  /** Takes what it can of one answer, which is "<id> <type> <size>\n<bytes>\n", and returns the rest. */
  function take(chunk: Buffer): Buffer {
    if (body) {
      const taken = Math.min(chunk.length, body.size + 1 - body.filled);
      if (body.filled < body.bytes.length) chunk.copy(body.bytes, body.filled);
      body.filled += taken;
      if (body.filled > body.size) answer(body);
      return chunk.subarray(taken);
    }
    const end = chunk.indexOf(LINE_FEED);
    header += chunk.toString("latin1", 0, end < 0 ? chunk.length : end);
    if (end < 0) return NOTHING;
    const [id = "", type, digits] = header.split(" ");
    const size = Number(digits);
    header = "";
    if (!Number.isInteger(size)) answer(null);
    else if (reads === "sizes") answer({ id, size, bytes: NOTHING });
    else {
      const isTooLarge = type !== "blob" && size > LIMITS.listingBytes;
      if (isTooLarge) waiting.get(answered)?.reject(limitError("listingBytes", "A folder"));
      body = { id, size, bytes: isTooLarge ? NOTHING : Buffer.allocUnsafe(size), filled: 0 };
    }
    return chunk.subarray(end + 1);
  }

  git.stdout.on("data", (chunk: Buffer) => {
    for (let rest = chunk; rest.length > 0;) rest = take(rest);
  });
  git.stderr.resume();
  git.stdin.on("error", fail);
  git.on("error", fail).on("close", () => fail(new Error("git stopped before every file was read")));

  return {
    read: (name) =>
      new Promise((resolve, reject) => {
        if (failure) throw failure;
        waiting.set(asked++, { resolve, reject });
        // One write for all the files of a plugin.
        if (!git.stdin.writableCorked) {
          git.stdin.cork();
          setImmediate(() => git.stdin.uncork());
        }
        git.stdin.write(`${name}\n`);
      }),
    close: () => void git.stdin.end(),
  };
}
