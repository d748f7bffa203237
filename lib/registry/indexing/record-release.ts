import { eq, sql } from "drizzle-orm";
import type { Connection } from "../../../db/database.ts";
import { placeholders, prepared } from "../../../db/prepared.ts";
import { contents, releases } from "../../../db/schema.ts";
import { formatSource, isOnDisk } from "../../format/source.ts";
import { versionCandidates } from "../../format/version.ts";
import { findContent } from "../content/store-content.ts";
import type { MarketplaceRow } from "../marketplaces/marketplace-row.ts";
import type { StagedPlugin } from "./stage-entries.ts";

const selectEarlier = prepared((connection) =>
  connection
    .select({
      id: releases.id,
      version: releases.version,
      hash: contents.hash,
      credentialed: releases.credentialed,
      retired: releases.retired,
    })
    .from(releases)
    .innerJoin(contents, eq(contents.id, releases.contentId))
    .where(eq(releases.pluginId, sql.placeholder("pluginId"))),
);
const insertRelease = prepared((connection) =>
  connection
    .insert(releases)
    .values({
      status: "active",
      ...placeholders(
        "pluginId",
        "contentId",
        "version",
        "credentialed",
        "retired",
        "commit",
        "source",
        "createdAt",
        "listing",
      ),
    })
    .returning({ id: releases.id, version: releases.version }),
);

const setListing = prepared((connection) =>
  connection
    .update(releases)
    .set({ listing: sql`${sql.placeholder("listing")}` })
    .where(eq(releases.id, sql.placeholder("id"))),
);

/** The plugin's release for this content: the one it already has, else a new one under the first free version string. */
export async function recordRelease(
  transaction: Connection,
  marketplace: MarketplaceRow,
  pluginId: number,
  plugin: StagedPlugin,
): Promise<{ id: number; version: string }> {
  const earlier = await selectEarlier(transaction).execute({ pluginId });
  const provenance = {
    credentialed: marketplace.private,
    retired: false,
    commit: marketplace.commit,
    source: pinnedSource(marketplace, plugin.folder),
  };
  const same = earlier.find(({ hash }) => hash === plugin.release);
  if (same) {
    // The same content, now published by the name's new holder or in the open, is served as theirs.
    if (same.retired || (same.credentialed && !marketplace.private))
      await transaction.update(releases).set(provenance).where(eq(releases.id, same.id));
    // Words that took credentials to fetch must not be pinned to a public release.
    if (same.retired || same.credentialed || !marketplace.private)
      await setListing(transaction).execute({ id: same.id, listing: JSON.stringify(plugin.listing) });
    return same;
  }

  const taken = new Set(earlier.map(({ version }) => version));
  const version = versionCandidates(plugin.declaredVersion, plugin.release).find((candidate) => !taken.has(candidate));
  const [content] = await findContent(transaction).execute({ hash: plugin.release, name: plugin.name });
  const [release] = await insertRelease(transaction).execute({
    pluginId,
    contentId: content?.id,
    version,
    ...provenance,
    createdAt: marketplace.lastSuccessAt,
    listing: plugin.listing,
  });
  if (!release) throw new Error(`The release of ${plugin.name} was not stored`);
  return release;
}

function pinnedSource({ source, commit }: MarketplaceRow, folder: string): string | null {
  return source.kind === "git" && !isOnDisk(source) ? formatSource({ ...source, ref: commit, folder }) : null;
}
