import { and, eq, isNull, sql } from "drizzle-orm";
import { prepared } from "../../../db/prepared.ts";
import { contents, marketplaces, plugins, revocations } from "../../../db/schema.ts";
import { attempt } from "../../format/attempt.ts";
import { isPlugportError } from "../../format/errors.ts";
import { splitId } from "../../format/identity.ts";
import type { Standing } from "../../format/model.ts";
import { effectiveTrust } from "../../format/trust.ts";
import { releaseIsInSight, requireReader } from "../access.ts";
import { listReleases } from "../plugins/get-spec.ts";
import { lookup, type PluginName } from "../plugins/lookup.ts";
import { followRenames, renamedTo } from "../plugins/renames.ts";
import { selectReleases } from "../plugins/select-releases.ts";
import type { Context } from "../registry.ts";
import { deprecationReason, lastGoodOf, releaseStatus, withdrawalReason } from "./status.ts";

type Held = Pick<Standing, "id" | "release" | "digest">;

/** A removed marketplace's releases too: taking one down must not silence its revocations. */
const selectByDigest = lookup((connection, { hasName, isServed, collection }) =>
  selectReleases(connection, {
    release: contents.hash,
    status: releaseStatus,
    reason: withdrawalReason,
    deprecated: deprecationReason,
    isServed: sql`${isServed}`.mapWith(Boolean),
    collection,
    marketplace: marketplaces.name,
    name: plugins.name,
    granted: marketplaces.grantedTrust,
    claimed: marketplaces.claimedTrust,
  }).where(and(hasName, eq(contents.digest, sql.placeholder("digest")), releaseIsInSight)),
);
const selectEverywhere = prepared((connection) =>
  connection
    .select({ reason: revocations.reason })
    .from(revocations)
    .where(and(eq(revocations.digest, sql.placeholder("digest")), isNull(revocations.pluginId))),
);

/** Goes by hashes, since a lockfile's version is only its own word. */
export async function getStandings(context: Context, held: Held[]): Promise<Standing[]> {
  requireReader(context);
  const standings: Standing[] = [];
  for (const each of held) standings.push(await standingOf(context, each, splitId(each.id)));
  return standings;
}

async function standingOf(context: Context, held: Held, plugin: PluginName): Promise<Standing> {
  const { read } = context.registry.db;
  const { digest } = held;
  const rows = await selectByDigest(context, plugin, { digest });
  const row =
    rows.find(({ status }) => status === "revoked") ??
    rows.find(({ release, isServed }) => isServed && release === held.release);
  const [forAll] = row && row.status !== "revoked" ? [] : await selectEverywhere(read).execute({ digest });
  const everywhere = forAll && true;
  if (!row) {
    const renamed = await renamedTo(context, plugin);
    if (renamed) return standingOf(context, held, renamed);
    return { ...held, trust: null, status: forAll ? "revoked" : "unknown", reason: forAll?.reason, everywhere };
  }
  const { status, reason, deprecated } = row;
  const others =
    status === "active"
      ? []
      : await attempt(async () => listReleases(context, await followRenames(context, plugin, null)));
  return {
    ...held,
    origin: row.collection === null ? undefined : `${row.marketplace}/${row.name}`,
    status,
    trust: status === "revoked" ? null : effectiveTrust(row.granted, row.claimed),
    reason: reason ?? undefined,
    deprecated: deprecated ?? undefined,
    everywhere,
    lastGood: isPlugportError(others) ? undefined : lastGoodOf(others),
  };
}
