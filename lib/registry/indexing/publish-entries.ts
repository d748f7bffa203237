import { eq, sql } from "drizzle-orm";
import type { Connection } from "../../../db/database.ts";
import { placeholders, prepared } from "../../../db/prepared.ts";
import { plugins, releases, type StagedPlugin } from "../../../db/schema.ts";
import { setSearchText } from "../../../db/search-index.ts";
import { groupBy } from "../../format/group-by.ts";
import { isName, nameKey } from "../../format/identity.ts";
import type { MarketplaceFile } from "../../format/marketplace/read-marketplace.ts";
import type { Diagnostic } from "../../format/model.ts";
import type { EntryReport, IndexReport } from "../../format/reports.ts";
import { isReused } from "../../format/version.ts";
import type { MarketplaceRow } from "../marketplaces/marketplace-row.ts";
import { recordRelease } from "./record-release.ts";
import { delist, endAlias, recordRename } from "./former-names.ts";
import type { StagedEntry } from "./stage-entries.ts";

const upsertPlugin = prepared((connection) =>
  connection
    .insert(plugins)
    .values(placeholders("marketplaceId", "name", "key", "listedIn", "listedFrom", "upstream"))
    .onConflictDoUpdate({
      target: [plugins.marketplaceId, plugins.key],
      set: {
        listedIn: sql`excluded.listed_in`,
        listedFrom: sql`excluded.listed_from`,
        upstream: sql`excluded.upstream`,
        delistedAt: null,
      },
    })
    .returning({ id: plugins.id, renamedToId: plugins.renamedToId }),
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
  { brokenFiles, renames }: Pick<MarketplaceFile, "brokenFiles" | "renames">,
): Promise<Pick<IndexReport, "plugins" | "delisted" | "renamed">> {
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

  const formerNames = groupBy(renames.keys(), (former) => renames.get(former));

  const reports: EntryReport[] = [];
  const renamed: IndexReport["renamed"] = [];
  for (const entry of entries) {
    const { name, status, diagnostics, plugin } = entry;
    const secrecy = entry.private ? { private: true } : {};
    // A plugin stays under its former name until its new entry gives a release.
    const formers = formerNames.get(nameKey(name)) ?? [];
    const moving = formers.flatMap((former) => unnamed.get(nameKey(former)) ?? []);
    for (const { key } of moving) unnamed.delete(key);
    const before = unnamed.get(nameKey(name));
    unnamed.delete(nameKey(name));
    // While the file that listed a plugin is broken, another file's entry for it must not take its place.
    if (!plugin || (before && brokenFiles.includes(before.listedIn))) {
      const kept = before && mayShow(before) ? before.version : null;
      reports.push({ name, status, version: kept, change: kept ? "kept" : null, diagnostics, ...secrecy });
      continue;
    }
    const version = await publishPlugin(transaction, marketplace, plugin, entry, formers);
    renamed.push(...moving.filter(mayShow).map((former) => ({ from: former.name, to: name })));
    const change = before ? (before.version === version ? "unchanged" : "updated") : "added";
    reports.push({
      name,
      status,
      version,
      change,
      diagnostics: [...diagnostics, ...reuseWarning(plugin, version)],
      ...secrecy,
    });
  }

  const nameless = new Set(entries.filter(({ name }) => !isName(name)).map(({ listedFrom }) => listedFrom));
  const gone = [...unnamed.values()].filter(
    ({ listedIn, listedFrom }) => !brokenFiles.includes(listedIn) && !nameless.has(listedFrom),
  );
  for (const { id } of gone) await delist(transaction, id, marketplace.lastSuccessAt);
  return { plugins: reports, renamed, delisted: gone.filter(mayShow).map(({ name }) => name) };
}

async function publishPlugin(
  transaction: Connection,
  marketplace: MarketplaceRow,
  plugin: StagedPlugin,
  { listedIn, listedFrom, upstream }: StagedEntry,
  formerNames: string[],
): Promise<string> {
  const { name, searchText } = plugin;
  const [row] = await upsertPlugin(transaction).execute({
    marketplaceId: marketplace.id,
    name,
    key: nameKey(name),
    listedIn,
    listedFrom,
    upstream,
  });
  if (!row) throw new Error(`${name} was not stored`);
  if (row.renamedToId !== null) await endAlias(transaction, row.id);
  for (const former of formerNames) await recordRename(transaction, marketplace, former, row.id);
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
