import { and, count, eq, inArray, isNull } from "drizzle-orm";
import { users } from "../../../db/account-schema.ts";
import { collectionEntries, collections, curators } from "../../../db/collection-schema.ts";
import type { Connection } from "../../../db/database.ts";
import { plugins, releases } from "../../../db/schema.ts";
import type { Collection, CollectionEntry } from "../../format/collections.ts";
import { nameKey } from "../../format/identity.ts";
import type { Marketplace } from "../../format/reports.ts";
import { effectiveTrust } from "../../format/trust.ts";
import { releaseIsVisible, requireReader, sightOf } from "../access.ts";
import { selectReleases } from "../plugins/select-releases.ts";
import type { Context } from "../registry.ts";
import { isActive } from "../withdrawal/status.ts";
import { curates, requireCollection, type CollectionRow } from "./collection-row.ts";
import { dependantsIn, readEntries, usableReleases, type Entry } from "./entries.ts";
import { lastStepOf } from "./roll-back.ts";

export async function getCollection(context: Context, name: string): Promise<Collection> {
  const { read } = context.registry.db;
  const curated = await readEntries(context, await requireCollection(context, read, name));
  const { collection, entries } = curated;
  const others = entries.flatMap(({ history, waitingId }) => [...history.map(([id = 0]) => id), waitingId ?? 0]);
  const usable = await usableReleases(context, [...new Set(others)]);
  const dependants = dependantsIn(entries);
  function describe(entry: Entry): CollectionEntry {
    const { origin, version, status, pinned, dependency, waitingUntil: until } = entry;
    const next = usable.get(entry.waitingId ?? 0);
    const state = next && curated.rejected.has(next.release) ? "rejected" : pinned ? "pinned" : entry.waitingState;
    return {
      name: entry.name,
      origin,
      version,
      trust: effectiveTrust(entry.grantedTrust, entry.claimedTrust),
      status,
      delisted: entry.delisted,
      pinned,
      dependency,
      neededBy: (dependants.get(entry) ?? []).filter(({ isVisible }) => isVisible).map((each) => each.name),
      previous: lastStepOf(curated, entry, usable)[0]?.version ?? null,
      waiting: next && state ? { version: next.version, state, until } : null,
    };
  }
  const unserved = entries.filter(({ isVisible }) => !isVisible).map((entry) => entry.name);
  return {
    name: collection.name,
    description: collection.description,
    waitHours: collection.waitHours,
    entries: entries.filter(({ isVisible }) => isVisible).map(describe),
    curation: (await curates(read, context.viewer, collection))
      ? { curators: await curatorsOf(read, collection), unserved }
      : null,
  };
}

export async function getWaitHours(context: Context, name: string): Promise<number> {
  return (await requireCollection(context, context.registry.db.read, name)).waitHours;
}

/** Collections in the shape of marketplaces: all, the one with a `name`, or the viewer's own. */
export async function listCollections(
  context: Context,
  { name, isOwn }: { name?: string; isOwn?: boolean },
): Promise<Marketplace[]> {
  requireReader(context);
  const { read } = context.registry.db;
  const own = read
    .select({ id: curators.collectionId })
    .from(curators)
    .where(eq(curators.userId, context.viewer.userId ?? ""));
  const chosen = and(
    eq(collections.removed, false),
    name === undefined ? undefined : eq(collections.key, nameKey(name)),
    isOwn ? inArray(collections.id, own) : undefined,
  );
  const rows = await read.select().from(collections).where(chosen).orderBy(collections.key);
  if (rows.length === 0) return [];
  const counts = await selectReleases(read, { id: collections.id, listed: count() })
    .innerJoin(collectionEntries, eq(collectionEntries.releaseId, releases.id))
    .innerJoin(collections, eq(collections.id, collectionEntries.collectionId))
    .where(and(chosen, isNull(plugins.delisting), isActive, releaseIsVisible))
    .groupBy(collections.id)
    .prepare()
    .execute(sightOf(context));
  const pluginCounts = new Map(counts.map(({ id, listed }) => [id, listed]));
  return rows.map((row) => ({
    name: row.name,
    collection: true,
    description: row.description,
    owner: null,
    source: null,
    trust: "community",
    claimedTrust: null,
    private: false,
    commit: null,
    pluginCount: pluginCounts.get(row.id) ?? 0,
    lastAttemptAt: row.changedAt,
    lastSuccessAt: row.changedAt,
    error: null,
    proof: null,
    frozen: false,
    repository: null,
  }));
}

async function curatorsOf(read: Connection, collection: CollectionRow): Promise<string[]> {
  const people = await read
    .select({ email: users.email })
    .from(curators)
    .innerJoin(users, eq(users.id, curators.userId))
    .where(eq(curators.collectionId, collection.id))
    .orderBy(users.email);
  return people.map(({ email }) => email);
}
