// The marketplace file of a feed and of an export.
import type { Dependency, Format, HostSupport, JsonObject, Listing } from "../model.ts";
import { compareText } from "../text.ts";
import { CLIENT_IDS } from "./clients.ts";
import { feedName, isFeedPluginName } from "./names.ts";

export interface FeedEntry {
  name: string;
  version: string;
  listing: Listing;
  /** Those in the same feed name no marketplace. */
  dependencies: Dependency[];
  source: string | { source: "url"; url: string; sha: string };
  /** Clients pass over it. It says which release this is. */
  identity: { id: string; release: string; digest: string };
}

export interface FeedContents {
  /** As `feedName` gives it. */
  name: string;
  description: string;
  owner: string | null;
  entries: FeedEntry[];
  /** From each former name to today's. */
  renames: [string, string][];
  /** Marks its folder as one that a later export may write over. */
  isExport?: boolean;
}

export interface LeftOut {
  name: string;
  reason: string;
}

const LONGEST_INDENTED = 200_000;
const FORMAT_NAMES = { kodine: "Kodine", superqode: "SuperQode", downcity: "Downcity" };

/** Null if a feed can list the plugin. */
export function whyLeftOut(plugin: { name: string; format: Format; hosts: HostSupport[] }): string | null {
  const { name, format, hosts } = plugin;
  if (format !== "claude" && !hosts.some(({ host }) => CLIENT_IDS.some((client) => client === host)))
    return `It is a ${FORMAT_NAMES[format]} plugin, which Claude Code, Codex and Copilot CLI cannot load.`;
  if (isFeedPluginName(name)) return null;
  return "Copilot CLI would refuse the whole feed over its name, which must be up to 64 letters, digits, hyphens and single dots.";
}

export function marketplaceFileOf(contents: FeedContents): string {
  const { name, description, owner, entries, renames, isExport } = contents;
  const names = new Set(entries.map((entry) => entry.name));
  const carried = renames.filter(([, today]) => names.has(today)).toSorted(([a], [b]) => compareText(a, b));
  const others = new Set(entries.flatMap(({ dependencies }) => dependencies.flatMap((each) => each.marketplace ?? [])));
  return clientJson({
    name,
    owner: { name: owner ?? name },
    metadata: {
      description: description || `The plugins of ${name}, pinned by Plugport.`,
      ...(isExport && { plugport: { export: true } }),
    },
    ...(others.size > 0 && { allowCrossMarketplaceDependenciesOn: Array.from(others, feedName).toSorted() }),
    ...(carried.length > 0 && { renames: Object.fromEntries(carried) }),
    plugins: entries.toSorted((a, b) => compareText(a.name, b.name)).map(entryOf),
  });
}

/** A long one is not indented, which could swell it fifty times. */
export function clientJson(document: JsonObject): string {
  // Codex and Copilot CLI refuse a file that holds half of a surrogate pair, which is all that is ever escaped so.
  const compact = JSON.stringify(document).replaceAll(/\\(?:\\|ud[89a-f][0-9a-f]{2})/g, (escape) =>
    escape.length > 2 ? "\ufffd" : escape,
  );
  return `${compact.length > LONGEST_INDENTED ? compact : JSON.stringify(JSON.parse(compact), null, 2)}\n`;
}

/** Display text only. What a plugin does is in its manifest, which its commit pins. */
function entryOf({ name, version, listing, source, identity }: FeedEntry): JsonObject {
  const { description, author, license, homepage, category, keywords } = listing;
  return {
    name,
    version,
    description: description || undefined,
    author: author === null ? undefined : { name: author },
    license: license ?? undefined,
    homepage: homepage ?? undefined,
    category: category ?? undefined,
    keywords: keywords.length > 0 ? keywords : undefined,
    source,
    metadata: { plugport: identity },
  };
}
