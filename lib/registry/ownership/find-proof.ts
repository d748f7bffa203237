// The two ways to show control of a repository. Each gives a proof, a plain no with its reason, or a failure to find out.
import { and, eq } from "drizzle-orm";
import { logins } from "../../../db/account-schema.ts";
import type { Connection } from "../../../db/database.ts";
import type { Proof } from "../../../db/schema.ts";
import { sha256 } from "../../format/digest.ts";
import { errorCode } from "../../format/errors.ts";
import { isOnDisk, upstreamKey, type GitSource, type Source } from "../../format/source.ts";
import { decodeText } from "../../format/text.ts";
import { lookAtRepository, repositoryKey } from "../../sources/github/repositories.ts";
import { arrival, type Upstream } from "../../sources/upstream.ts";
import { authOf } from "../accounts/auth.ts";
import { gitHubOf } from "../github/github-of.ts";
import type { Binding } from "../github/repository-watch.ts";
import type { Registry } from "../registry.ts";

export type Finding = Proof | { why: string };

export const PROOF_FILE = ".plugport-owner";
const LARGEST_PROOF_FILE = 64 * 1024;

export function isProvable(source: Source): source is GitSource {
  return source.kind === "git" && !isOnDisk(source);
}

/** No secret: it is good for one user and one repository, so a fork's copy proves nothing. */
export function proofCode(userId: string, source: GitSource): string {
  return `plugport-${sha256(`${userId} ${upstreamKey(source).replace(/\.git$/, "")}`).slice(0, 32)}`;
}

export function proofHint(userId: string, source: GitSource): string {
  return `Push a file ${PROOF_FILE} with the line ${proofCode(userId, source)} to the default branch, then try again.`;
}

/** Reads the default branch, whatever ref is listed: strangers can make other refs, such as a pull request's. */
export async function proofByCode(upstream: Upstream, code: string, provedAt?: string): Promise<Finding> {
  const { id: commit } = await upstream.resolve(null);
  const proof: Proof = { by: "code", code, commit, checkedAt: new Date().toISOString() };
  if (commit === provedAt) return proof;
  const tree = await arrival(await upstream.fetch([{ id: commit, folder: "" }]), commit).openTree();
  try {
    const [name, file] = [...(await tree.list(""))].find(([each]) => each.toLowerCase() === PROOF_FILE) ?? [];
    if (!name || file?.kind !== "file") return { why: `the default branch has no file ${PROOF_FILE} in its root` };
    if (file.size > LARGEST_PROOF_FILE) return { why: `${PROOF_FILE} is larger than 64 KiB` };
    const text = decodeText(await tree.read(name));
    if (text.toLowerCase().includes(code)) return proof;
    return { why: `${PROOF_FILE} ${text.includes("\0") ? "is not saved as UTF-8" : "does not hold the code"}` };
  } finally {
    tree.close();
  }
}

/** Null if the repository is not on GitHub, or the user has no usable login there. `binding` is the repository that is meant. */
export async function proofByPush(
  registry: Registry,
  userId: string,
  source: GitSource,
  binding: Binding | undefined,
): Promise<Finding | null> {
  const key = repositoryKey(registry.github, source);
  if (!key || !registry.github.signIn) return null;
  const login = await gitHubLoginOf(registry.db.read, userId);
  if (!login) return null;
  const { api } = await authOf(registry);
  const token = await api.getAccessToken({ body: { accountId: login.id, userId } }).catch(() => null);
  if (!token) return null;
  try {
    const answer = await lookAtRepository(gitHubOf(registry), key, { token: token.accessToken });
    const isMeant = answer && answer !== "unchanged" && answer.facts.id === (binding?.seen.id ?? answer.facts.id);
    if (isMeant && answer.mayPush) return { by: "github", checkedAt: new Date().toISOString() };
    return { why: `GitHub shows no permission to push to ${key}` };
  } catch (error) {
    if (errorCode(error) === "github-refused") return { why: "GitHub no longer accepts the sign-in" };
    throw error;
  }
}

export async function gitHubLoginOf(connection: Connection, userId: string): Promise<{ id: string } | undefined> {
  const isOwn = and(eq(logins.userId, userId), eq(logins.providerId, "github"));
  return (await connection.select({ id: logins.id }).from(logins).where(isOwn))[0];
}
