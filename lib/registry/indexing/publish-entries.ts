import { eq, sql } from "drizzle-orm";
import type { Connection } from "../../../db/database.ts";
import { placeholders, prepared } from "../../../db/prepared.ts";
import { plugins, releases } from "../../../db/schema.ts";
import { setSearchText } from "../../../db/search-index.ts";
import { isName, nameKey } from "../../format/identity.ts";
import type { Diagnostic } from "../../format/model.ts";
import type { EntryReport, IndexReport } from "../../format/reports.ts";
import { isReused } from "../../format/version.ts";
import type { MarketplaceRow } from "../marketplaces/marketplace-row.ts";
import { recordRelease } from "./record-release.ts";
import type { StagedEntry, StagedPlugin } from "./stage-entries.ts";

const upsertPlugin = prepared((connection) =>
  connection
    .insert(plugins)
    .values(placeholders("marketplaceId", "name", "key", "listedIn", "listedFrom"))
    .onConflictDoUpdate({
      target: [plugins.marketplaceId, plugins.key],
      set: { listedIn: sql`excluded.listed_in`, listedFrom: sql`excluded.listed_from` },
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
      listedFrom: plugins.listedFrom,
      version: releases.version,
      credentialed: releases.credentialed,
    })
    .from(plugins)
    .innerJoin(releases, eq(releases.id, plugins.currentReleaseId))
    .where(eq(plugins.marketplaceId, marketplace.id));
  const unnamed = new Map(listed.map((plugin) => [plugin.key, plugin]));

  // A public report must not name what only a fetch with credentials ever showed.
  const mayShow = ({ credentialed }: { credentialed: boolean }): boolean => marketplace.private || !credentialed;

  const reports: EntryReport[] = [];
  for (const entry of entries) {
    const { name, status, diagnostics, plugin } = entry;
    const before = unnamed.get(nameKey(name));
    unnamed.delete(nameKey(name));
    // While the file that listed a plugin is broken, another file's entry for it must not take its place.
    if (!plugin || (before && brokenFiles.includes(before.listedIn))) {
      const kept = before && mayShow(before) ? before.version : null;
      reports.push({ name, status, version: kept, change: kept ? "kept" : null, diagnostics });
      continue;
    }
    const version = await publishPlugin(transaction, marketplace, plugin, entry);
    const change = before ? (before.version === version ? "unchanged" : "updated") : "added";
    reports.push({ name, status, version, change, diagnostics: [...diagnostics, ...reuseWarning(plugin, version)] });
  }

  const nameless = new Set(entries.filter(({ name }) => !isName(name)).map(({ listedFrom }) => listedFrom));
  const gone = [...unnamed.values()].filter(
    ({ listedIn, listedFrom }) => !brokenFiles.includes(listedIn) && !nameless.has(listedFrom),
  );
  for (const { id } of gone) {
    await setCurrent(transaction).execute({ pluginId: id, releaseId: null });
    await setSearchText(transaction, id, null);
  }
  return { plugins: reports, delisted: gone.filter(mayShow).map(({ name }) => name) };
}

async function publishPlugin(
  transaction: Connection,
  marketplace: MarketplaceRow,
  plugin: StagedPlugin,
  { listedIn, listedFrom }: StagedEntry,
): Promise<string> {
  const { name, searchText } = plugin;
  const [row] = await upsertPlugin(transaction).execute({
    marketplaceId: marketplace.id,
    name,
    key: nameKey(name),
    listedIn,
    listedFrom,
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
