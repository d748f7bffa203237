import { eq, sql } from "drizzle-orm";
import type { Connection } from "../../../db/database.ts";
import { placeholders, prepared } from "../../../db/prepared.ts";
import { plugins, releases } from "../../../db/schema.ts";
import { setSearchText } from "../../../db/search-index.ts";
import { nameKey } from "../../format/identity.ts";
import type { Diagnostic } from "../../format/model.ts";
import type { EntryReport, IndexReport } from "../../format/reports.ts";
import { isReused } from "../../format/version.ts";
import type { MarketplaceRow } from "../marketplaces/marketplace-row.ts";
import { recordRelease } from "./record-release.ts";
import type { StagedEntry, StagedPlugin } from "./stage-entries.ts";

const upsertPlugin = prepared((connection) =>
  connection
    .insert(plugins)
    .values(placeholders("marketplaceId", "name", "key", "listedIn", "listing"))
    .onConflictDoUpdate({
      target: [plugins.marketplaceId, plugins.key],
      set: { listedIn: sql`excluded.listed_in`, listing: sql`excluded.listing` },
    })
    .returning({ id: plugins.id }),
);
const setCurrent = prepared((connection) =>
  connection
    .update(plugins)
    .set({ currentReleaseId: sql`${sql.placeholder("releaseId")}` })
    .where(eq(plugins.id, sql.placeholder("pluginId"))),
);

/** Makes each good entry's release current, and delists what the marketplace no longer names. */
export async function publishEntries(
  transaction: Connection,
  marketplace: MarketplaceRow,
  entries: StagedEntry[],
  brokenFiles: string[],
): Promise<Pick<IndexReport, "plugins" | "delisted">> {
  const listed = await transaction
    .select({
      id: plugins.id,
      key: plugins.key,
      name: plugins.name,
      listedIn: plugins.listedIn,
      version: releases.version,
      credentialed: releases.credentialed,
    })
    .from(plugins)
    .innerJoin(releases, eq(releases.id, plugins.currentReleaseId))
    .where(eq(plugins.marketplaceId, marketplace.id));
  const unnamed = new Map(listed.map((plugin) => [plugin.key, plugin]));

  const reports: EntryReport[] = [];
  for (const { name, status, diagnostics, file, plugin } of entries) {
    const before = unnamed.get(nameKey(name));
    unnamed.delete(nameKey(name));
    // While the file that listed a plugin is broken, another file's entry for it must not take its place.
    if (!plugin || (before && brokenFiles.includes(before.listedIn))) {
      reports.push({ name, status, version: before?.version ?? null, change: before ? "kept" : null, diagnostics });
      continue;
    }
    const version = await publishPlugin(transaction, marketplace, plugin, file);
    const change = before ? (before.version === version ? "unchanged" : "updated") : "added";
    reports.push({ name, status, version, change, diagnostics: [...diagnostics, ...reuseWarning(plugin, version)] });
  }

  const gone = [...unnamed.values()].filter((plugin) => !brokenFiles.includes(plugin.listedIn));
  for (const { id } of gone) {
    await setCurrent(transaction).execute({ pluginId: id, releaseId: null });
    await setSearchText(transaction, id, null);
  }
  // A public report must not name what only a fetch with credentials ever showed.
  return {
    plugins: reports,
    delisted: gone.filter((plugin) => marketplace.private || !plugin.credentialed).map(({ name }) => name),
  };
}

async function publishPlugin(
  transaction: Connection,
  marketplace: MarketplaceRow,
  plugin: StagedPlugin,
  listedIn: string,
): Promise<string> {
  const { name, listing, searchText } = plugin;
  const [row] = await upsertPlugin(transaction).execute({
    marketplaceId: marketplace.id,
    name,
    key: nameKey(name),
    listedIn,
    listing,
  });
  if (!row) throw new Error(`${name} was not stored`);
  const release = await recordRelease(transaction, marketplace, row.id, plugin);
  await setCurrent(transaction).execute({ pluginId: row.id, releaseId: release.id });
  await setSearchText(transaction, row.id, {
    ...searchText,
    components: `${searchText.components} ${marketplace.name}`,
  });
  return release.version;
}

function reuseWarning({ declaredVersion, folder }: StagedPlugin, version: string): Diagnostic[] {
  if (!isReused(declaredVersion, version)) return [];
  const message = `Version ${declaredVersion} already names other content, so this content is ${version}.`;
  return [
    {
      severity: "warning",
      code: "version-reused",
      message,
      hint: "Raise the version whenever the plugin's files change.",
      file: folder || ".",
    },
  ];
}
