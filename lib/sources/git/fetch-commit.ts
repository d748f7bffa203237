import { existsSync } from "node:fs";
import { mkdir, readdir, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { sha256 } from "../../format/digest.ts";
import { PlugportError } from "../../format/errors.ts";
import { LIMITS, limitError } from "../../format/limits.ts";
import { formatSource, githubHttpsUrl, hideLogin, sourceOrigin, type GitSource } from "../../format/source.ts";
import { anonymousEnvironment, userEnvironment, type Environment } from "./environment.ts";
import { GitError, runGit, type GitOptions } from "./run-git.ts";

export interface FetchOptions {
  cacheFolder: string;
  signal: AbortSignal;
  onProgress: (done: number, total: number) => void;
}

export interface FetchedCommit {
  repository: string;
  commit: string;
  credentialed: boolean;
}

interface Attempt {
  url: string;
  env: Environment;
  credentialed: boolean;
}

const FETCHED_REF = "refs/plugport/fetched";
const NO_SUCH_REF = /couldn't find remote ref|not our ref/;
const DENIED = /could not read Username|Authentication failed|returned error: 40[13]|' not found/;
const SERVER_BUSY = /returned error: (429|5\d\d)/;
const DAMAGED_CACHE =
  /\.lock'|not a git repository|corrupt|bad object|missing (blob|tree)|did not send all necessary|unresolved delta|packfile/i;

/**
 * Brings one commit into a bare cache. It tries with no credentials first, since only that shows whether the
 * repository is public. Two calls for one origin must not overlap.
 */
export async function fetchCommit(source: GitSource, options: FetchOptions): Promise<FetchedCommit> {
  await mkdir(options.cacheFolder, { recursive: true, mode: 0o700 });
  const [first, withLogin] = await planAttempts(source, options);
  let outcome = await tryFetch(source, first, options);
  if (outcome instanceof GitError && withLogin && !NO_SUCH_REF.test(outcome.message)) {
    const wasDenied = DENIED.test(outcome.message);
    outcome = await tryFetch(source, withLogin, options);
    if (!wasDenied && !(outcome instanceof GitError)) {
      // The first failure may have been a hiccup, which must not turn a public repository private.
      const again = await tryFetch(source, first, options);
      if (!(again instanceof GitError) || SERVER_BUSY.test(again.message)) outcome = again;
    }
  }
  if (!(outcome instanceof GitError)) return outcome;
  const hint = NO_SUCH_REF.test(outcome.message)
    ? "Name a branch, a tag or a whole 40-character commit id that the repository has, as in owner/repo@feature/x."
    : "Check the address. A private repository needs a git login, such as a credential helper, on the registry's machine.";
  throw new PlugportError("fetch-failed", `${formatSource(source)} could not be fetched: ${outcome.message}.`, hint);
}

async function tryFetch(source: GitSource, attempt: Attempt, options: FetchOptions): Promise<FetchedCommit | GitError> {
  const credential = attempt.credentialed ? (source.login ?? "user") : "anonymous";
  const repository = join(options.cacheFolder, sha256(JSON.stringify([sourceOrigin(source), credential])));
  const isNew = !existsSync(repository);
  try {
    const commit = await fetchInto(repository, source, attempt, options).catch(async (error: unknown) => {
      if (isNew || !(error instanceof GitError) || !DAMAGED_CACHE.test(error.message)) throw error;
      await rm(repository, { recursive: true, force: true });
      return fetchInto(repository, source, attempt, options);
    });
    return { repository, commit, credentialed: attempt.credentialed };
  } catch (error) {
    if (isNew || !(error instanceof GitError)) await rm(repository, { recursive: true, force: true });
    if (error instanceof GitError) return error;
    throw error;
  }
}

async function planAttempts(source: GitSource, { cacheFolder, signal }: FetchOptions): Promise<[Attempt, Attempt?]> {
  const rewritten = (await runGit(cacheFolder, ["ls-remote", "--get-url", "--", source.url], { signal })).trim();
  const withLogin = { url: source.url, env: userEnvironment(source.login), credentialed: true };
  if (/^(file:|\/)/.test(rewritten)) return [{ ...withLogin, credentialed: false }];
  const url = [hideLogin(rewritten), githubHttpsUrl(source.url) ?? source.url].find((address) =>
    /^(https?|git):/.test(address),
  );
  if (!url) return [withLogin];
  // git exits 1 when no setting matches.
  const settings = await runGit(cacheFolder, ["config", "--get-urlmatch", "http", url], { signal }).catch(() => "");
  return [{ url, env: anonymousEnvironment(settings), credentialed: false }, withLogin];
}

async function fetchInto(
  repository: string,
  source: GitSource,
  { url, env }: Attempt,
  options: FetchOptions,
): Promise<string> {
  const ref = source.ref ?? "HEAD";
  const limits = watchLimits(repository, formatSource(source));
  const git: GitOptions = {
    env,
    signal: AbortSignal.any([options.signal, limits.signal]),
    onStderr(text) {
      const [, done, total] = [...text.matchAll(/Receiving objects: +\d+% \((\d+)\/(\d+)\)/g)].at(-1) ?? [];
      if (total) options.onProgress(Number(done), Number(total));
    },
  };
  const fetch = (...depth: string[]): Promise<string> => {
    const flags = ["--progress", "--no-tags", "--no-recurse-submodules", "--no-auto-gc", "--keep", ...depth];
    return runGit(repository, ["--git-dir=.", "fetch", ...flags, "--", url, `+${ref}:${FETCHED_REF}`], git);
  };
  try {
    if (!existsSync(repository))
      await runGit(options.cacheFolder, ["init", "--quiet", "--bare", "--template=", repository], git);
    await fetch("--depth=1").catch((error: unknown) => {
      // A static web server cannot cut history short.
      if (error instanceof GitError && /does not support shallow/.test(error.message)) return fetch();
      throw error;
    });
    const [fetched, commit = ""] = (
      await runGit(repository, ["--git-dir=.", "rev-parse", FETCHED_REF, `${FETCHED_REF}^{commit}`], git)
    ).split("\n");
    if (/^[0-9a-f]{40}$/i.test(ref) && fetched !== ref.toLowerCase())
      throw new GitError(`the server sent ${fetched} in place of ${ref}`);
    return commit;
  } finally {
    limits.stop();
  }
}

/** git has no limit of its own on what a fetch takes. */
function watchLimits(repository: string, subject: string): { signal: AbortSignal; stop(): void } {
  const controller = new AbortController();
  const deadline = Date.now() + LIMITS.fetchSeconds * 1000;
  const packs = join(repository, "objects", "pack");
  const check = async (): Promise<void> => {
    if (Date.now() > deadline) return controller.abort(limitError("fetchSeconds", subject));
    const arriving = (await readdir(packs)).filter((name) => name.startsWith("tmp_"));
    const sizes = await Promise.all(arriving.map(async (name) => (await stat(join(packs, name))).size));
    if (sizes.some((size) => size > LIMITS.fetchBytes)) controller.abort(limitError("fetchBytes", subject));
  };
  // git renames these files as it goes, so a look that fails is simply taken again.
  const timer = setInterval(() => void check().catch(() => {}), 250);
  return { signal: controller.signal, stop: () => clearInterval(timer) };
}
