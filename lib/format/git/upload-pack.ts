// The server's half of git's smart HTTP, version 0, for a repository of one commit. Every git speaks it, and it takes
// one round trip fewer than version 2.
import { PlugportError } from "../errors.ts";
import type { GitObject } from "./objects.ts";
import { packOf } from "./pack.ts";

export interface Repository {
  commit: string;
  tag: string | null;
  objects(): Promise<GitObject[]>;
}

export interface FetchRequest {
  wants: string[];
  deepens: boolean;
  /** It has gone on from its wants to what it has. */
  negotiates: boolean;
  isDone: boolean;
}

const BRANCH = "refs/heads/main";
const CAPABILITIES = `multi_ack_detailed shallow allow-tip-sha1-in-want symref=HEAD:${BRANCH} object-format=sha1 agent=plugport`;
const FLUSH = "0000";
const LINE = /^(?:(want|have|shallow) ([0-9a-f]{40})(?: [ -~]*)?|(deepen) \d{1,10}|(done))\n?$/;

export function advertise({ commit, tag }: Repository): Buffer<ArrayBuffer> {
  const refs = [`HEAD\0${CAPABILITIES}`, BRANCH, ...(tag === null ? [] : [`refs/tags/${tag}`])];
  const lines = refs.map((ref) => packet(`${commit} ${ref}`)).join("");
  return Buffer.from(packet("# service=git-upload-pack") + FLUSH + lines + FLUSH);
}

export function readFetchRequest(body: Buffer): FetchRequest {
  const text = body.toString("latin1");
  const request: FetchRequest = { wants: [], deepens: false, negotiates: false, isDone: false };
  for (let at = 0; at < text.length;) {
    const head = text.slice(at, at + 4);
    const end = at + (head === FLUSH ? 4 : Number.parseInt(head, 16));
    if (!/^[0-9a-f]{4}$/i.test(head) || end > text.length) throw notGit(at);
    if (head !== FLUSH) {
      const [line, word, id = "", deepen, done] = LINE.exec(text.slice(at + 4, end)) ?? [];
      if (!line) throw notGit(at);
      if (word === "want") request.wants.push(id);
      if (word === "have" || done) request.negotiates = true;
      if (deepen) request.deepens = true;
      if (done) request.isDone = true;
    }
    at = end;
  }
  return request;
}

/**
 * No two of our commits share history, so nothing that the client has is acknowledged. A commit with no parent is
 * whole at any depth, so the list of shallow commits is always empty. `size` is that of the files before compression.
 */
export async function answerFetch(
  repository: Repository,
  { wants, deepens, negotiates, isDone }: FetchRequest,
): Promise<{ size: number; chunks: AsyncIterable<Buffer> }> {
  const unknown = wants.find((id) => id !== repository.commit);
  // Before a large request, git sends an empty one to see whether it may.
  const objects = isDone && wants.length > 0 && !unknown ? await repository.objects() : [];
  async function* chunks(): AsyncIterable<Buffer> {
    if (unknown) yield Buffer.from(packet(`ERR ${unknown} is not here. If the feed has just changed, try again.`));
    else yield Buffer.from((deepens ? FLUSH : "") + (negotiates ? packet("NAK") : ""));
    if (objects.length > 0) yield* packOf(objects);
  }
  return { size: objects.reduce((sum, { size }) => sum + size, 0), chunks: chunks() };
}

function packet(line: string): string {
  return `${(Buffer.byteLength(line) + 5).toString(16).padStart(4, "0")}${line}\n`;
}

function notGit(at: number): PlugportError {
  return new PlugportError(
    "invalid-request",
    `The request is not a fetch in version 0 of git's protocol, from byte ${at} on.`,
    "Give the feed's address to git, or to an agent.",
  );
}
