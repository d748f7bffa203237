import { LRUCache } from "lru-cache";
import { Diagnostics } from "../diagnostics.ts";
import { errorMessage, isPlugportError, PlugportError } from "../errors.ts";
import { isName, NAME_HINT } from "../identity.ts";
import { validateEntry } from "../json/validators.js";
import { enforceLimit } from "../limits.ts";
import type { Diagnostic } from "../model.ts";
import { checkFields } from "../plugin/check-fields.ts";
import { detectFormat } from "../plugin/detect-format.ts";
import { readPlugin, type Plugin } from "../plugin/read-plugin.ts";
import { remembered } from "../remembered.ts";
import type { EntryStatus } from "../reports.ts";
import { quote, truncate } from "../text.ts";
import { collectFiles } from "../tree/collect-files.ts";
import type { PluginFiles } from "../tree/files.ts";
import { normalizePath } from "../tree/paths.ts";
import { locate, type Tree } from "../tree/tree.ts";
import { classifySource } from "./entry-source.ts";
import type { Entry } from "./read-marketplace.ts";

type Outcome =
  | { status: "ok"; plugin: Plugin; files: PluginFiles; folder: string }
  | { status: Exclude<EntryStatus, "ok"> };

export type EntryResult = Outcome & { name: string; diagnostics: Diagnostic[] };

/** Hundreds of entries can share one folder, each picking its own skills. */
const recentFolders = remembered(
  (tree: Tree) =>
    new LRUCache<string, Promise<{ files: PluginFiles; warnings: Diagnostic[] }>>({
      max: 3,
      async memoMethod(folder) {
        const found = new Diagnostics();
        return { files: await collectFiles(tree, folder, found), warnings: found.list };
      },
    }),
);

/** Reads the plugin that an entry lists. A fault in the entry or its files is reported, never thrown. */
export async function readEntry(tree: Tree, entry: Entry): Promise<EntryResult> {
  const diagnostics = new Diagnostics();
  const name = truncate(entry.name ?? `(entry ${Number(entry.node.path.at(-1)) + 1})`, 200);
  try {
    return { ...(await readOutcome(tree, entry, diagnostics)), name, diagnostics: diagnostics.list };
  } catch (error) {
    diagnostics.caught("error", error, entry.node.get("source").place);
    return { status: "invalid", name, diagnostics: diagnostics.list };
  }
}

async function readOutcome(tree: Tree, entry: Entry, diagnostics: Diagnostics): Promise<Outcome> {
  const { name, node } = entry;
  enforceLimit("manifestBytes", Buffer.byteLength(JSON.stringify(node.value)), "The entry");
  checkFields(validateEntry, node, diagnostics, ["name", "source"]);
  if (name === null ? !diagnostics.failed : !isName(name)) {
    diagnostics.error(
      "invalid-name",
      `${quote(name ?? "")} cannot be a plugin's name.`,
      NAME_HINT,
      node.get("name").place,
    );
  }
  if (diagnostics.failed || name === null) return { status: "invalid" };

  const source = classifySource(node.get("source"));
  if (source.kind !== "relative") {
    const [code, message] =
      source.kind === "remote"
        ? ["remote-source", `The entry points to ${source.what}, which is not fetched.`]
        : ["unsupported-source", `The source ${source.what} is not supported.`];
    const hint = 'Keep the plugin in this repository, and list it as "./plugins/NAME".';
    diagnostics.warn(code, message, hint, node.get("source").place);
    return { status: source.kind };
  }

  const folder = await findFolder(tree, source.path, entry.bases);
  const { files, warnings } = await recentFolders(tree).memo(folder);
  for (const { code, message, hint, file } of warnings) diagnostics.warn(code, message, hint, { file });
  const format = detectFormat(files, node.get("format").text);
  if (format !== "claude") {
    const hint = "Only the claude format, with skills, commands, agents, hooks and servers, is read.";
    diagnostics.warn("unsupported-format", `The ${quote(format)} format is not supported.`, hint, node.place);
    return { status: "unsupported" };
  }
  try {
    const plugin = readPlugin({ name, files, entry: node, folder, diagnostics });
    return plugin ? { status: "ok", plugin, files, folder } : { status: "invalid" };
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

async function findFolder(tree: Tree, source: string, bases: string[]): Promise<string> {
  const hint =
    'Give the path of a committed folder from the marketplace\'s root, such as "./plugins/NAME". Letter case counts.';
  let outside = normalizePath(source, bases[0]) === null;
  for (const base of bases) {
    const path = source === "" ? null : normalizePath(source, base);
    if (path === null) continue;
    const found = await locate(tree, path);
    if (found.kind === "folder") return found.path;
    if (found.kind === "submodule") {
      const message = `The source ${quote(source)} is in the git submodule ${quote(found.path)}, which is not fetched.`;
      throw new PlugportError("source-in-submodule", message, "Copy the plugin's files into this repository.");
    }
    outside ||= found.kind === "outside";
  }
  if (outside) throw new PlugportError("source-outside", `The source ${quote(source)} leaves the repository.`, hint);
  throw new PlugportError("source-missing", `The source ${quote(source)} is not a folder in the repository.`, hint);
}
