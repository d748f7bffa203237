import { and } from "drizzle-orm";
import { contents, marketplaces, plugins, releases } from "../../../db/schema.ts";
import { splitId } from "../../format/identity.ts";
import type { Assessment, Components, InstallSpec, Listing } from "../../format/model.ts";
import type { EntryUpstream } from "../../format/reports.ts";
import { decodeText } from "../../format/text.ts";
import { findFile, readFile } from "../content/read-files.ts";
import { foreignOwnerOf } from "../ownership/foreign-owner.ts";
import type { Context } from "../registry.ts";
import { getSpec, listReleases, pluginNotFound, type ReleaseSummary } from "./get-spec.ts";
import { hasVersion, lookup, type PluginName } from "./lookup.ts";
import { followRenames, renamedTo } from "./renames.ts";
import { selectReleases } from "./select-releases.ts";

export interface PluginDetail extends PluginName, Listing, Assessment, Omit<InstallSpec, "status"> {
  /** As a reader reports it. Whether a release is withdrawn is in `releases`. */
  status: "ok";
  /** False once the marketplace has dropped it; its releases still install by version. */
  listed: boolean;
  delistedAt: string | null;
  /** Why someone delisted it here. */
  delisted: string | null;
  foreignOwner: string | null;
  /** The id that this name now means. */
  renamedTo: string | null;
  upstream: EntryUpstream | null;
  components: Components;
  readme: string | null;
  releases: ReleaseSummary[];
}

export interface Readme {
  file: string;
  hash: string;
  /** Null when it is too large to show. */
  text: string | null;
}

const LARGEST_README = 256 * 1024;

const selectDetail = lookup((connection, { isServed }) =>
  selectReleases(connection, {
    listing: releases.listing,
    components: contents.components,
    readme: contents.readme,
    findings: contents.findings,
    tokens: contents.tokens,
    hosts: contents.hosts,
    delistedAt: plugins.delistedAt,
    delisting: plugins.delisting,
    upstream: plugins.upstream,
    home: marketplaces.source,
  }).where(and(isServed, hasVersion)),
);

/** A plugin at one version: by default the current one, or the newest if it is delisted. */
export async function getPlugin(context: Context, named: PluginName, asked: string | null): Promise<PluginDetail> {
  const plugin = await followRenames(context, named, asked);
  const all = await listReleases(context, plugin);
  const current = all.find((release) => release.current);
  const spec = await getSpec(context, plugin, asked ?? (current ?? all[0])?.version ?? null);
  const [row] = await selectDetail(context, plugin, { version: spec.version });
  if (!row) throw pluginNotFound(spec.id);
  const { listing, upstream, delisting, home, ...content } = row;
  const renamed = current ? null : await renamedTo(context, plugin);
  return {
    ...splitId(spec.id),
    ...listing,
    ...spec,
    status: "ok",
    listed: current !== undefined,
    delisted: delisting?.reason ?? null,
    foreignOwner: foreignOwnerOf(home, spec.source),
    renamedTo: renamed && `${renamed.marketplace}/${renamed.name}`,
    // It belongs to the current release, which this viewer may not be allowed to see.
    upstream: current && !spec.origin ? upstream : null,
    ...content,
    ...(spec.origin && { delistedAt: null }),
    releases: all,
  };
}

/** Takes a plugin that `getPlugin` has shown to this viewer. */
export async function getReadme({ registry }: Context, plugin: PluginDetail): Promise<Readme | null> {
  const revoked = plugin.releases.some(({ version, status }) => version === plugin.version && status === "revoked");
  const file =
    plugin.readme === null || revoked ? undefined : await findFile(registry.db.read, plugin.digest, plugin.readme);
  if (!file) return null;
  const text = file.size > LARGEST_README ? null : decodeText(await readFile(registry.db.read, file));
  return { file: file.path, hash: file.hash, text };
}
