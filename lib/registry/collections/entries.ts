// A collection's entries, each joined to the release that it stands for.
import { and, eq, getTableColumns, inArray, sql } from "drizzle-orm";
import { collectionEntries, rejections } from "../../../db/collection-schema.ts";
import { contents, marketplaces, plugins, releases } from "../../../db/schema.ts";
import { dependencyId } from "../../format/dependencies.ts";
import { PlugportError } from "../../format/errors.ts";
import { nameKey, splitId } from "../../format/identity.ts";
import type { Dependency, ReleaseIdentity, ReleaseStatus, Trust } from "../../format/model.ts";
import { quote } from "../../format/text.ts";
import { releaseIsVisible, releaseSightNeeded, sightOf } from "../access.ts";
import { pluginNotFound } from "../plugins/get-spec.ts";
import { hasVersion, lookup } from "../plugins/lookup.ts";
import { selectReleases } from "../plugins/select-releases.ts";
import type { Context } from "../registry.ts";
import { releaseStatus } from "../withdrawal/status.ts";
import type { CollectionRow } from "./collection-row.ts";

export interface Release extends ReleaseIdentity {
  releaseId: number;
  name: string;
  origin: string;
  version: string;
  release: string;
  dependencies: Dependency[];
  status: ReleaseStatus;
  grantedTrust: Trust;
  claimedTrust: Trust | null;
  createdAt: string;
  historical: boolean;
  isVisible: boolean;
  sightNeeded: number;
  /** Why someone has delisted its plugin here. */
  delisted: string | null;
}

export type EntryRow = typeof collectionEntries.$inferSelect;
export type Entry = Release & EntryRow;

/** It holds the entries that the viewer may not see too, since they still take their names and ranges. */
export interface Curated {
  collection: CollectionRow;
  entries: Entry[];
  /** By hash. */
  rejected: Set<string>;
}

const RELEASE = {
  releaseId: releases.id,
  name: plugins.name,
  origin: sql<string>`${marketplaces.name} || '/' || ${plugins.name}`,
  version: releases.version,
  release: contents.hash,
  digest: contents.digest,
  declaredVersion: contents.declaredVersion,
  format: contents.format,
  entry: contents.entry,
  dependencies: contents.dependencies,
  status: releaseStatus,
  grantedTrust: marketplaces.grantedTrust,
  claimedTrust: marketplaces.claimedTrust,
  createdAt: releases.createdAt,
  historical: releases.historical,
  isVisible: sql`${releaseIsVisible}`.mapWith(Boolean),
  sightNeeded: releaseSightNeeded,
  delisted: sql<string | null>`${plugins.delisting} ->> 'reason'`,
};

const selectRelease = lookup((connection, { isServed }) =>
  selectReleases(connection, RELEASE).where(and(isServed, hasVersion)),
);

export async function readEntries(context: Context, collection: CollectionRow): Promise<Curated> {
  const entries = await selectReleases(context.registry.db.read, { ...getTableColumns(collectionEntries), ...RELEASE })
    .innerJoin(collectionEntries, eq(collectionEntries.releaseId, releases.id))
    .where(eq(collectionEntries.collectionId, collection.id))
    .orderBy(collectionEntries.key)
    .prepare()
    .execute(sightOf(context));
  const rows = await context.registry.db.read
    .select()
    .from(rejections)
    .where(eq(rejections.collectionId, collection.id));
  return { collection, entries, rejected: new Set(rows.map(({ release }) => release)) };
}

export async function findRelease(context: Context, origin: string, version: string): Promise<Release> {
  const [release] = await selectRelease(context, splitId(origin), { version });
  if (release) return release;
  throw pluginNotFound(origin);
}

/** Those of them that the viewer could install, by id. */
export async function usableReleases(context: Context, ids: number[]): Promise<Map<number, Release>> {
  const rows = await selectReleases(context.registry.db.read, RELEASE)
    .where(and(inArray(releases.id, ids), releaseIsVisible, eq(releaseStatus, "active")))
    .prepare()
    .execute(sightOf(context));
  return new Map(rows.map((row) => [row.releaseId, row]));
}

/** `mayBeHidden` is for taking out an entry whose origin is gone. */
export function requireEntry({ collection, entries }: Curated, name: string, mayBeHidden = false): Entry {
  const entry = entries.find(({ key, isVisible }) => key === nameKey(name) && (isVisible || mayBeHidden));
  if (entry) return entry;
  throw new PlugportError(
    "entry-not-found",
    `${collection.name} has no entry ${quote(name)}.`,
    "See its page for those that it has.",
  );
}

/** Finds an entry by its origin's id, today's or a former one. */
export function byOrigin(entries: Entry[]): (id: string) => Entry | undefined {
  const formers = entries.flatMap((entry) => entry.formerIds.map((id) => [id, entry] as const));
  const known = new Map([...formers, ...entries.map((entry) => [nameKey(entry.origin), entry] as const)]);
  return (id) => known.get(nameKey(id));
}

/** For each entry, those that depend on it. */
export function dependantsIn(entries: Entry[]): Map<Entry, Entry[]> {
  const find = byOrigin(entries);
  const dependants = new Map<Entry, Entry[]>(entries.map((entry) => [entry, []]));
  for (const entry of entries) for (const needed of new Set(needsOf(entry, find))) dependants.get(needed)?.push(entry);
  return dependants;
}

/** Without what was there only for an entry that no longer needs it. */
export function withoutOrphans(entries: Entry[]): Entry[] {
  const find = byOrigin(entries);
  const needed = new Set(entries.filter(({ dependency }) => !dependency));
  for (const entry of needed) for (const each of needsOf(entry, find)) needed.add(each);
  return entries.filter((entry) => needed.has(entry));
}

export function needsOf(
  { origin, dependencies }: Pick<Entry, "origin" | "dependencies">,
  find: ReturnType<typeof byOrigin>,
): Entry[] {
  return dependencies.flatMap((dependency) => find(dependencyId(dependency, origin)) ?? []);
}
