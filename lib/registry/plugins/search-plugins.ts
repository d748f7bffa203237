import { and, count, desc, eq, sql, type SQL } from "drizzle-orm";
import { contents, marketplaces, plugins, releases } from "../../../db/schema.ts";
import { containsWords, matchesText, searchIndex, searchRank } from "../../../db/search-index.ts";
import { nameKey } from "../../format/identity.ts";
import { TRUST_LEVELS, type Trust } from "../../format/model.ts";
import type { Facet, SearchResult } from "../../format/reports.ts";
import { compareText } from "../../format/text.ts";
import { releaseIsVisible, sightOf } from "../access.ts";
import { findCollection, isListedIn } from "../collections/collection-row.ts";
import { foreignOwnerOf } from "../ownership/foreign-owner.ts";
import type { Context } from "../registry.ts";
import { deprecationReason, isActive } from "../withdrawal/status.ts";
import type { SearchQuery } from "./search-query.ts";
import { isCurrent, selectReleases } from "./select-releases.ts";

const FACETS = ["trust", "marketplace", "category"] as const;
const MOST_FACET_VALUES = 20;

type FacetName = (typeof FACETS)[number];
type Group = Record<FacetName, string | null> & { count: number };

const isEither = (level: Trust): SQL => sql`${level} in (${marketplaces.grantedTrust}, ${marketplaces.claimedTrust})`;
/** `effectiveTrust` for sorting and grouping: the lowest level that is either granted or claimed. */
const trust = sql<Trust>`case ${sql.join(
  TRUST_LEVELS.map((level) => sql`when ${isEither(level)} then ${level}`),
  sql` `,
)} end`;
const category = sql<string | null>`${releases.listing} ->> 'category'`;
/** The index holds current releases, and a collection's may be others. */
const ownText = sql`concat_ws(' ', ${marketplaces.name}, ${plugins.name}, ${releases.listing} ->> 'description', ${releases.listing} ->> 'keywords')`;

export async function searchPlugins(context: Context, query: SearchQuery): Promise<Omit<SearchResult, "next">> {
  const { registry } = context;
  const { q, limit, page, sort } = query;
  const filters: Partial<Record<FacetName, string>> = query;
  // A collection's entries are found only within it, so that no plugin is found twice.
  const collection = query.marketplace ? await findCollection(registry.db.read, query.marketplace) : undefined;
  const marketplace = sql<string>`${collection?.key ?? marketplaces.key}`;
  const columns = { trust, marketplace, category };
  const matching = and(
    collection ? isListedIn(collection) : isCurrent,
    isActive,
    releaseIsVisible,
    q ? (collection ? containsWords(ownText, q) : matchesText(q)) : undefined,
  );
  const hit = eq(searchIndex.pluginId, plugins.id);

  const groupsQuery = selectReleases(registry.db.read, { ...columns, count: count() });
  const pageQuery = selectReleases(registry.db.read, {
    marketplace: marketplaces.name,
    name: plugins.name,
    version: releases.version,
    trust,
    listing: releases.listing,
    runs: contents.runs,
    deprecated: deprecationReason,
    source: releases.source,
    home: marketplaces.source,
  });
  if (q && !collection) for (const each of [groupsQuery, pageQuery]) each.innerJoin(searchIndex, hit);

  const trustRanks = [sql`${trust} = 'official'`, sql`${trust} = 'verified'`];
  const byTrust = trustRanks.map((rank) => desc(rank));
  const isExact = sql`${nameKey(q).replaceAll(/\s+/g, "-")} in (${plugins.key}, ${marketplaces.key} || '/' || ${plugins.key})`;
  // Among plugins of the very name asked for, a copy must not outrank the more trusted listing by its wording.
  const exactFirst = [desc(isExact), ...trustRanks.map((rank) => desc(sql`(${isExact} and ${rank})`))];
  const orders = {
    relevance: q ? [...exactFirst, ...(collection ? [] : [searchRank]), ...byTrust] : byTrust,
    recent: [desc(releases.createdAt)],
    name: [],
  };
  const rows = await pageQuery
    .where(and(matching, ...FACETS.map((name) => (filters[name] ? eq(columns[name], filters[name]) : undefined))))
    .orderBy(...orders[sort], plugins.key, marketplaces.key)
    .limit(limit)
    .offset((page - 1) * limit)
    .prepare()
    .execute(sightOf(context));
  const groups = await groupsQuery
    .where(matching)
    .groupBy(marketplaces.id, category)
    .prepare()
    .execute(sightOf(context));

  // A facet is counted under every filter but its own, so its numbers say what choosing a value would give.
  const within = (ignored?: FacetName): Group[] =>
    groups.filter((group) =>
      FACETS.every((name) => name === ignored || !filters[name] || group[name] === filters[name]),
    );
  const facet = (name: FacetName): Facet[] => countBy(within(name), name);
  return {
    plugins: rows.map(({ listing, source, home, ...row }) => ({
      id: `${collection?.name ?? row.marketplace}/${row.name}`,
      ...row,
      ...(collection && { marketplace: collection.name, origin: `${row.marketplace}/${row.name}` }),
      foreignOwner: foreignOwnerOf(home, source),
      ...listing,
    })),
    total: within().reduce((sum, group) => sum + group.count, 0),
    facets: { trust: facet("trust"), marketplace: facet("marketplace"), category: facet("category") },
  };
}

function countBy(groups: Group[], name: FacetName): Facet[] {
  const counts = new Map<string, number>();
  for (const { [name]: value, count: size } of groups) if (value) counts.set(value, (counts.get(value) ?? 0) + size);
  return Array.from(counts, ([value, total]) => ({ value, count: total }))
    .toSorted((a, b) => b.count - a.count || compareText(a.value, b.value))
    .slice(0, MOST_FACET_VALUES);
}
