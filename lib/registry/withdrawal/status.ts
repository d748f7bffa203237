// A revocation names files, not a version, so it is looked up at each read and covers releases that come later.
import { sql, type SQL } from "drizzle-orm";
import { contents, plugins, releases, revocations } from "../../../db/schema.ts";
import type { ReleaseStatus } from "../../format/model.ts";

const applies = sql`${revocations.digest} = ${contents.digest} and (${revocations.pluginId} is null or ${revocations.pluginId} = ${releases.pluginId})`;

const isRevoked = sql`exists (select 1 from ${revocations} where ${applies})`;
/** The operator's word on all copies comes before the plugin's own. */
const whyRevoked = sql`(select ${revocations.reason} from ${revocations} where ${applies} order by ${revocations.pluginId} is null desc limit 1)`;

export const releaseStatus = sql<ReleaseStatus>`case when ${isRevoked} then 'revoked' else ${releases.status} end`;

export const withdrawalReason = sql<
  string | null
>`case when ${isRevoked} then ${whyRevoked} else ${releases.yank} ->> 'reason' end`;

export const deprecationReason = sql<string | null>`${plugins.deprecation} ->> 'reason'`;

/** For a query over many releases, which then looks at the few revocations once. */
export const isActive: SQL = sql`(${releases.status} = 'active' and ${releases.id} not in (select ${releases.id} from ${revocations} cross join ${contents} cross join ${releases} where ${releases.contentId} = ${contents.id} and ${applies}))`;

interface Judged {
  version: string;
  status: ReleaseStatus;
  rejected: boolean;
}

/** Whether it may be chosen for someone, or suggested. */
export function isGood({ status, rejected }: Judged): boolean {
  return status === "active" && !rejected;
}

export function lastGoodOf(newestFirst: Judged[]): string | undefined {
  return newestFirst.find(isGood)?.version;
}
