// What a marketplace's publisher and the operator see of it, beyond its public page.
import { and, count, eq, gte, isNull, sql, type SQL } from "drizzle-orm";
import { users } from "../../../db/account-schema.ts";
import { contents, installs, marketplaces, plugins, releases, repositories } from "../../../db/schema.ts";
import type { ReleaseStatus, Trust } from "../../format/model.ts";
import type { Audience } from "../../format/reports.ts";
import { repositoryKey } from "../../sources/github/repositories.ts";
import { releaseIsVisible, sightOf } from "../access.ts";
import { daysFromNow } from "../accounts/secrets.ts";
import { frozen, hasChangedHands } from "../github/repository-watch.ts";
import { selectReleases } from "../plugins/select-releases.ts";
import type { Context } from "../registry.ts";
import { releaseStatus } from "../withdrawal/status.ts";
import { requireManagedRow } from "./marketplace-row.ts";

export interface Dashboard {
  /** The email address of the user who manages it. */
  publisher: string | null;
  operatorTrust: Trust | null;
  audience: Audience | null;
  isOnGitHub: boolean;
  hasWebhook: boolean;
  frozen: { repository: string; isOwn: boolean; message: string }[];
  total: number;
  plugins: {
    name: string;
    /** Null once its marketplace has no entry for it. */
    version: string | null;
    status: ReleaseStatus | null;
    deprecated: boolean;
    delisted: boolean;
    releases: number;
    /** Releases whose declared version already named other content. */
    reused: number;
    installs: number;
    recentInstalls: number;
  }[];
}

export const DASHBOARD_PAGE = 100;
export const RECENT_DAYS = 30;

export async function getDashboard(context: Context, name: string, page = 1): Promise<Dashboard> {
  const { registry } = context;
  const { read } = registry.db;
  const { row } = await requireManagedRow(context, read, name, "read");
  const isOwn = and(eq(marketplaces.id, row.id), isNull(plugins.renamedToId), releaseIsVisible);
  const ofCurrent = <T>(value: unknown): SQL<T | null> =>
    sql<T | null>`max(case when ${releases.id} = ${plugins.currentReleaseId} then ${value} end)`;
  const installsSince = (day: string): SQL<number> =>
    sql<number>`(select coalesce(sum(${installs.count}), 0) from ${installs} where ${and(eq(installs.pluginId, plugins.id), gte(installs.day, day))})`;
  const rows = await selectReleases(read, {
    name: plugins.name,
    version: ofCurrent<string>(releases.version),
    status: ofCurrent<ReleaseStatus>(releaseStatus),
    deprecated: sql`${plugins.deprecation} is not null`.mapWith(Boolean),
    delisted: sql`${plugins.delisting} is not null`.mapWith(Boolean),
    releases: count(),
    reused: count(sql`case when ${releases.version} <> ${contents.declaredVersion} then 1 end`),
    installs: installsSince(""),
    recentInstalls: installsSince(daysFromNow(-RECENT_DAYS).slice(0, 10)),
    total: sql<number>`count(*) over ()`,
  })
    .where(isOwn)
    .groupBy(plugins.id)
    .orderBy(plugins.key)
    .limit(DASHBOARD_PAGE)
    .offset((page - 1) * DASHBOARD_PAGE)
    .prepare()
    .execute(sightOf(context));
  const [publisher] = await read
    .select({ email: users.email })
    .from(users)
    .where(eq(users.id, row.publisherId ?? ""));
  const bindings = await read.select().from(repositories).where(eq(repositories.marketplaceId, row.id));
  const ownKey = repositoryKey(registry.github, row.source);
  return {
    publisher: publisher?.email ?? null,
    operatorTrust: row.operatorTrust,
    audience: row.audience,
    isOnGitHub: ownKey !== null,
    hasWebhook: row.webhookSalt !== null,
    frozen: bindings
      .filter(hasChangedHands)
      .map((binding) => ({ repository: binding.key, isOwn: binding.key === ownKey, message: frozen(binding).message })),
    total: rows[0]?.total ?? 0,
    plugins: rows.map(({ total: _total, ...plugin }) => plugin),
  };
}
