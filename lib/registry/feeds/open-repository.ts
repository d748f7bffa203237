// The two kinds of git repository: a feed, and one release. Access is checked at every request.
import { eq } from "drizzle-orm";
import { marketplaces, releases } from "../../../db/schema.ts";
import { errorCode, PlugportError } from "../../format/errors.ts";
import { marketplaceFileOf } from "../../format/feed/marketplace-file.ts";
import { feedName, releaseTag } from "../../format/feed/names.ts";
import { commitOf, gitObject, type Commit } from "../../format/git/objects.ts";
import type { Repository } from "../../format/git/upload-pack.ts";
import { nameKey, splitId } from "../../format/identity.ts";
import { CLAUDE_MARKETPLACE } from "../../format/marketplace/locations.ts";
import { withdrawn } from "../../format/withdrawn.ts";
import { countInstall } from "../content/count-installs.ts";
import { findHolders } from "../content/get-archive.ts";
import { requireCatalog, servedDependencies } from "../marketplaces/catalog.ts";
import { getSpec } from "../plugins/get-spec.ts";
import type { PluginName } from "../plugins/lookup.ts";
import type { Context } from "../registry.ts";
import { untilChanged } from "../until-changed.ts";
import { listFeed, listRenames } from "./list-feed.ts";
import { withCommits } from "./release-commits.ts";
import { objectsOf } from "./release-objects.ts";

export const TOKEN_HINT = "Give git a token from the page /account as the password, with any user name.";

const CACHE_BYTES = 64 * 1024 * 1024;
const keptFeed = untilChanged<Commit>(CACHE_BYTES, ({ objects }) => objects.reduce((sum, { size }) => sum + size, 0));

/** `registryUrl` is the address at which the client reaches this registry. */
export async function openFeed(context: Context, name: string, registryUrl: string): Promise<Repository> {
  const key = `${registryUrl} ${nameKey(name)}`;
  const { id, objects } = await orChallenge(
    context,
    keptFeed(context, key, () => buildFeed(context, name, registryUrl)),
  );
  return { commit: id, tag: null, objects: () => Promise.resolve(objects) };
}

/** A yanked release is still served, as its archive is. */
export async function openRelease(context: Context, plugin: PluginName, version: string): Promise<Repository> {
  const { registry } = context;
  const spec = await orChallenge(context, getSpec(context, plugin, version));
  if (spec.status === "revoked")
    throw new PlugportError("release-revoked", withdrawn(spec).message, "Update the marketplace.");
  const catalog = await requireCatalog(context, plugin.marketplace);
  const { name } = splitId(spec.id);
  const release = { ...spec, name, dependencies: servedDependencies(catalog, spec.dependencies) };
  const [built] = await withCommits(registry, catalog, [release]);
  if (!built) throw new Error(`${spec.id} got no commit`);
  return {
    commit: built.commit,
    tag: releaseTag(name, spec.version),
    async objects() {
      const [holder] = await findHolders(context, splitId(spec.id), { digest: spec.digest });
      if (holder) countInstall(registry.db, holder.pluginId);
      return objectsOf(registry.db.read, catalog, built);
    },
  };
}

async function buildFeed(context: Context, name: string, registryUrl: string): Promise<Commit> {
  const catalog = await requireCatalog(context, name);
  const { plugins } = await listFeed(context, catalog);
  const base = `${registryUrl}/feeds/${catalog.name}`;
  const entries = (await withCommits(context.registry, catalog, plugins)).map((plugin) => ({
    ...plugin,
    source: { source: "url" as const, url: `${base}/${plugin.name}/${plugin.version}.git`, sha: plugin.commit },
    identity: { id: `${plugin.marketplace}/${plugin.name}`, release: plugin.release, digest: plugin.digest },
  }));
  const renames = await listRenames(context, catalog);
  const blob = gitObject(
    "blob",
    Buffer.from(marketplaceFileOf({ ...catalog, name: feedName(catalog.name), entries, renames })),
  );
  return commitOf([{ path: CLAUDE_MARKETPLACE, executable: false, blob }], catalog.name);
}

/**
 * Git sends a token only once it is asked for one. What is missing gets the same answer as what is hidden, unless this
 * registry hides nothing.
 */
async function orChallenge<T>({ registry, viewer }: Context, reading: Promise<T>): Promise<T> {
  try {
    return await reading;
  } catch (error) {
    if (viewer.role !== "anonymous" || !errorCode(error)?.endsWith("-not-found")) throw error;
    const { read } = registry.db;
    const hidden = [
      await read.select({ id: marketplaces.id }).from(marketplaces).where(eq(marketplaces.private, true)).limit(1),
      await read.select({ id: releases.id }).from(releases).where(eq(releases.credentialed, true)).limit(1),
    ];
    if (hidden.flat().length === 0) throw error;
    throw new PlugportError("unauthorized", "Nothing public is at this address.", TOKEN_HINT);
  }
}
