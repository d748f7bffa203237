import { LRUCache } from "lru-cache";
import { Diagnostics } from "../diagnostics.ts";
import { errorMessage, isPlugportError, PlugportError } from "../errors.ts";
import { findingsOf } from "../findings/findings.ts";
import { FORMATS, type Diagnostic, type Finding, type Format } from "../model.ts";
import { remembered } from "../remembered.ts";
import { didYouMean } from "../suggest.ts";
import { quote } from "../text.ts";
import { findFiles, readFound, type FoundFile } from "../tree/collect-files.ts";
import type { PluginFiles } from "../tree/files.ts";
import type { Tree } from "../tree/tree.ts";
import { formatsOf } from "./detect-format.ts";
import { readPlugin, type Plugin } from "./read-plugin.ts";
import type { PluginInput } from "./reading.ts";

export interface ReadPlugin {
  plugin: Plugin;
  findings: Finding[];
  files: PluginFiles;
  folder: string;
}

export type FolderOutcome = ({ status: "ok" } & ReadPlugin) | { status: "invalid" } | { status: "unsupported" };

/** How many folders may be listed ahead of their reading. */
export const LISTED_AHEAD = 32;

const recentListings = remembered(
  (tree: Tree) =>
    new LRUCache<string, Promise<{ found: FoundFile[]; warnings: Diagnostic[] }>>({
      max: 2 * LISTED_AHEAD,
      async memoMethod(folder) {
        const diagnostics = new Diagnostics();
        return { found: await findFiles(tree, folder, diagnostics), warnings: diagnostics.list };
      },
    }),
);

/** Hundreds of entries can share one folder, each picking its own skills. */
const recentFolders = remembered(
  (tree: Tree) =>
    new LRUCache<string, Promise<{ files: PluginFiles; warnings: Diagnostic[] }>>({
      max: 3,
      async memoMethod(folder) {
        const { found, warnings } = await recentListings(tree).memo(folder);
        return { files: await readFound(tree, found), warnings };
      },
    }),
);

/** Lists a folder that is about to be read. Lists take little memory, and git answers many at once far sooner. */
export async function listAhead(tree: Tree, folder: string): Promise<void> {
  await recentListings(tree).memo(folder);
}

/** Reads the plugin in a folder of a tree, in the format that its entry names or else its files show. */
export async function readFolder(tree: Tree, input: Omit<PluginInput, "files">): Promise<FolderOutcome> {
  const { folder, entry, diagnostics } = input;
  const named = entry.get("format");
  const wanted = FORMATS.find((format) => format === named.text?.toLowerCase());
  if (named.text !== null && !wanted) {
    const hint = didYouMean(named.text, FORMATS, `Write one of ${FORMATS.join(", ")}, or leave it out.`);
    diagnostics.warn("unsupported-format", `The format ${quote(named.text)} is not supported.`, hint, named.place);
    return { status: "unsupported" };
  }
  const { files, warnings } = await recentFolders(tree).memo(folder);
  diagnostics.addAll(warnings);
  return readFiles({ ...input, files }, wanted);
}

export function readFiles(input: PluginInput, format?: Format): FolderOutcome {
  const { files, folder, entry } = input;
  try {
    const plugin = readPlugin(input, format ?? formatsOf(files)[0] ?? "claude");
    if (!plugin) return { status: "invalid" };
    return { status: "ok", plugin, findings: findingsOf(plugin.capabilities, files, entry), files, folder };
  } catch (error) {
    if (isPlugportError(error)) throw error;
    // Only this plugin's bytes are in play here, so even a bug in the reader must not stop its neighbours.
    throw new PlugportError(
      "reader-failed",
      `Reading the plugin failed: ${errorMessage(error)}`,
      "Report this as a bug in Plugport.",
    );
  }
}
