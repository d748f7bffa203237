import { setImmediate as yieldToTimers } from "node:timers/promises";
import { pMapIterable } from "p-map";
import type { Database } from "../../../db/database.ts";
import type { SearchText } from "../../../db/search-index.ts";
import { sha256 } from "../../format/digest.ts";
import { readEntry } from "../../format/marketplace/read-entry.ts";
import type { Entry } from "../../format/marketplace/read-marketplace.ts";
import type { Plugin } from "../../format/plugin/read-plugin.ts";
import type { EntryReport } from "../../format/reports.ts";
import { truncate } from "../../format/text.ts";
import type { Tree } from "../../format/tree/tree.ts";
import { createContentWriter } from "../content/store-content.ts";
import type { Run } from "./index-marketplace.ts";

/** The little that must be remembered of a plugin between storing its content and publishing it. */
export interface StagedPlugin extends Pick<Plugin, "name" | "release" | "declaredVersion" | "listing"> {
  folder: string;
  searchText: SearchText;
}

export interface StagedEntry extends Pick<EntryReport, "name" | "status" | "diagnostics"> {
  listedIn: string;
  listedFrom: string;
  plugin: StagedPlugin | null;
}

/** git reads the next plugin while we work on this one. More would only hold more plugins in memory. */
const READ_AHEAD = 2;
const LONGEST_COMPONENT_TEXT = 4000;

/** Reads every entry and stores its content, where nobody can see it yet. */
export async function stageEntries(db: Database, tree: Tree, entries: Entry[], run: Run): Promise<StagedEntry[]> {
  const writer = createContentWriter(db);
  const staged: StagedEntry[] = [];
  const read = pMapIterable(entries, async (entry) => ({ entry, result: await readEntry(tree, entry) }), {
    concurrency: READ_AHEAD,
  });
  for await (const { entry, result } of read) {
    run.signal.throwIfAborted();
    if (result.status === "ok") await writer.add(result.plugin, result.files);
    const { name, status, diagnostics } = result;
    staged.push({
      name,
      status,
      diagnostics,
      listedIn: entry.file,
      listedFrom: sha256(JSON.stringify(entry.node.get("source").value ?? null)),
      plugin: result.status === "ok" ? remember(result.plugin, result.folder) : null,
    });
    run.onProgress({ step: "reading", done: staged.length, total: entries.length });
    // A plain folder never waits for anything, and the job's lease must still be renewed.
    await yieldToTimers();
  }
  await writer.flush();
  return staged;
}

function remember({ name, release, declaredVersion, listing, components }: Plugin, folder: string): StagedPlugin {
  const prompts = [...components.skills, ...components.commands, ...components.agents];
  const names = [...prompts, ...components.mcpServers, ...components.lspServers].map((component) => component.name);
  const searchText = {
    name,
    keywords: [...listing.keywords, listing.category ?? ""].join(" "),
    description: listing.description,
    components: `${names.join(" ")} ${truncate(prompts.map(({ description }) => description).join(" "), LONGEST_COMPONENT_TEXT)}`,
  };
  // A copy, because a string cut from a file's text would keep the whole text alive.
  return structuredClone({ name, release, declaredVersion, listing, folder, searchText });
}
