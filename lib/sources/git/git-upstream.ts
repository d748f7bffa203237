import { attempt } from "../../format/attempt.ts";
import { Diagnostics } from "../../format/diagnostics.ts";
import { isPlugportError, PlugportError } from "../../format/errors.ts";
import { formatSource, isCommitId, upstreamKey, type GitSource } from "../../format/source.ts";
import { quote } from "../../format/text.ts";
import { findFiles } from "../../format/tree/collect-files.ts";
import { locate, type Tree } from "../../format/tree/tree.ts";
import type { SourcePolicy } from "../policy/source-policy.ts";
import { mayPass, OUTAGE_HINT, RemoteError } from "../retry.ts";
import { overRoutes } from "../routes.ts";
import type { FetchContext, Fetched, Upstream, Want } from "../upstream.ts";
import { openCache, type Extent, type GitCache } from "./cache.ts";
import { callRemote, REMOTE } from "./call-remote.ts";
import type { Repository } from "./history.ts";
import { openCommit } from "./objects.ts";
import { planRoutes, type GitRoute } from "./plan-routes.ts";
import { findRef, parseRefs, REF_PATTERNS, type Refs } from "./refs.ts";
import type { GitSettings } from "./settings.ts";

export interface GitUpstream extends Upstream {
  /** Brings the ancestors of a commit, without their files. */
  history(commit: string): Promise<Repository>;
}

const REF_HINT = "Name a branch, a tag or a whole 40-character commit id that the repository has.";

export function openGitUpstream(
  source: GitSource,
  policy: SourcePolicy | null,
  settings: () => Promise<GitSettings>,
  context: FetchContext,
): GitUpstream {
  const shown = formatSource({ ...source, ref: null, folder: "" });
  const remoteBy = (route: GitRoute): Parameters<typeof callRemote>[0] => ({ source: source.url, route, context });
  const cacheOf = (route: GitRoute, extent: Extent): GitCache =>
    openCache(remoteBy(route), upstreamKey(source), extent);
  let routes: Promise<ReturnType<typeof overRoutes<GitRoute>>> | undefined;
  let usualRefs: ReturnType<typeof lookUp> | undefined;

  async function reach<T>(action: (route: GitRoute) => Promise<T>): Promise<T> {
    routes ??= settings().then(async (known) => overRoutes(...(await planRoutes(source, known, policy))));
    return (await routes)(action).catch((error: unknown) => {
      throw error instanceof RemoteError ? fetchFailed(shown, error, policy) : error;
    });
  }

  function lookUp(patterns: string[]): Promise<{ refs: Refs; credentialed: boolean }> {
    return reach(async (route) => {
      // The first protocol lists refs in one request, where the second takes two.
      const listing = await callRemote(remoteBy(route), {
        repository: null,
        args: ["ls-remote", REMOTE, ...patterns],
        settings: [["protocol.version", "0"]],
      });
      return { refs: parseRefs(listing), credentialed: route.credentialed };
    });
  }

  const listRefs = (): ReturnType<typeof lookUp> => (usualRefs ??= lookUp(REF_PATTERNS));

  async function fetchTogether(wants: Want[]): Promise<[string, Fetched | PlugportError][]> {
    const ids = [...new Set(wants.map(({ id }) => id))];
    await context.beforeFetch?.(source);
    return reach(async (route) => {
      const whole = cacheOf(route, "whole");
      const takesAll = wants.some(({ folder }) => folder === "") || ids.every((id) => whole.holds(id));
      const cache = takesAll ? whole : cacheOf(route, "partial");
      const here = await cache.bring(ids);
      if (!takesAll) {
        await cache.explore([...here], async (objects) => {
          for (const { id, folder } of wants) if (here.has(id)) await touchFiles(objects.treeAt(id), folder);
        });
      }
      const arrival = (id: string): Fetched => ({
        credentialed: route.credentialed,
        openTree: () => Promise.resolve(openCommit(cache.path, id, context)),
      });
      return ids.map((id) => [id, here.has(id) ? arrival(id) : noSuchRef(shown, id)]);
    });
  }

  async function fetch(wants: Want[]): Promise<Map<string, Fetched | PlugportError>> {
    const ids = [...new Set(wants.map(({ id }) => id))];
    const outcome = await attempt(() => fetchTogether(wants));
    if (!isPlugportError(outcome)) return new Map(outcome);
    if (ids.length === 1 || outcome.code !== "ref-missing") return new Map(ids.map((id) => [id, outcome]));
    // One commit that the server lacks fails the whole request, and must not take the others with it.
    const half = new Set(ids.slice(0, ids.length / 2));
    const first = await fetch(wants.filter(({ id }) => half.has(id)));
    return new Map([...first, ...(await fetch(wants.filter(({ id }) => !half.has(id))))]);
  }

  return {
    async resolve(ref) {
      if (ref !== null && isCommitId(ref)) return { id: ref, follows: false, credentialed: null };
      const listed = await (ref !== null && /^refs\/(?!heads\/|tags\/)/.test(ref) ? lookUp([ref]) : listRefs());
      const found = findRef(listed.refs, ref ?? "HEAD");
      if (!found) throw noSuchRef(shown, ref ?? "HEAD");
      return { ...found, credentialed: listed.credentialed };
    },
    fetch,
    async history(commit) {
      const listed = await listRefs();
      await context.beforeFetch?.(source);
      return reach(async (route) => {
        const cache = cacheOf(route, "history");
        if (!(await cache.bring([commit])).has(commit)) throw noSuchRef(shown, commit);
        return {
          path: cache.path,
          credentialed: route.credentialed,
          refs: listed.refs,
          explore: (work) => reach(() => cache.explore([commit], work)),
        };
      });
    },
  };
}

/** Makes a partial clone notice which files of a folder it lacks. Those have no size yet. */
export async function touchFiles(tree: Tree, folder: string): Promise<void> {
  // Whatever is wrong with the folder is reported when it is read.
  await attempt(async () => {
    const found = await locate(tree, folder);
    const files = found.kind === "folder" ? await findFiles(tree, found.path, new Diagnostics()) : [];
    await Promise.all(files.filter(({ target }) => target.size === 0).map(({ target }) => tree.read(target.path)));
  });
}

function noSuchRef(source: string, ref: string): PlugportError {
  return new PlugportError("ref-missing", `${source} has no branch, tag or commit ${quote(ref)}.`, REF_HINT);
}

function fetchFailed(source: string, error: RemoteError, policy: SourcePolicy | null): PlugportError {
  const said = `${source} could not be fetched: ${error.message}.`;
  if (error.reason === "absent") return new PlugportError("ref-missing", said, REF_HINT);
  if (mayPass(error)) return new PlugportError("fetch-failed", said, OUTAGE_HINT);
  if (source.endsWith(".json")) {
    return new PlugportError(
      "not-a-repository",
      `${source.replace("git+", "")} is a lone file, not a git repository, so the plugins that it lists by path cannot be fetched.`,
      "Give the address of the repository that holds it.",
    );
  }
  const privately = policy?.isStrangers
    ? "Only the operator can add what is in a private repository."
    : policy
      ? "A private repository is fetched only if the operator names its owner in PLUGPORT_PRIVATE_OWNERS."
      : "A private repository needs a git login, such as a credential helper, on the machine that fetches it.";
  return new PlugportError("fetch-failed", said, `Check the address. ${privately}`);
}
