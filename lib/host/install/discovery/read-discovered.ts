import { readFileSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { Diagnostics, formatPlace } from "../../../format/diagnostics.ts";
import { errorCode, PlugportError } from "../../../format/errors.ts";
import { JsonNode } from "../../../format/json/json-node.ts";
import { enforceLimit } from "../../../format/limits.ts";
import { ENTRY_FILE } from "../../../format/marketplace/locations.ts";
import { readPlugin } from "../../../format/plugin/read-plugin.ts";
import { collectFiles } from "../../../format/tree/collect-files.ts";
import { filesByPath, pluginFile, type PluginFile } from "../../../format/tree/files.ts";
import { openFolderTree } from "../../../sources/folder-tree.ts";
import type { Loaded } from "../store/loaded.ts";
import type { Discovered } from "./discovered.ts";

const NOT_ITS_OWN = /(^|\/)(\.git|node_modules|\.env[^/]*|\.?venv|__pycache__)$/i;

/** Reads one that is at a path, with the usual reader. `root` is the folder that it runs from. */
export async function readDiscovered(found: Discovered): Promise<Loaded & { root: string }> {
  const { id, kind, place, format } = found;
  const root = kind === "folder" ? place : dirname(place);
  const diagnostics = new Diagnostics();
  // A lone manifest's files lie beside it, among other plugins' folders.
  const isAnother = (path: string): boolean =>
    kind === "manifest" && statSync(join(root, path, "plugin.json"), { throwIfNoEntry: false }) !== undefined;
  const tree = openFolderTree(root, (path, entry) =>
    NOT_ITS_OWN.test(path) || (entry.kind === "folder" && isAnother(path)) ? null : entry,
  );
  const beside = kind === "folder" || kind === "manifest" ? await collectFiles(tree, "", diagnostics) : [];
  const named =
    format === "superqode" ? ownFile("plugin.json", kind === "folder" ? join(place, "plugin.json") : place) : null;
  const own = named ?? (kind === "folder" ? null : ownFile(basename(place), place));
  const files = filesByPath([...beside.values(), ...(own ? [own] : [])]);
  const entry = JsonNode.of({}, ENTRY_FILE, place);
  const plugin = readPlugin({ name: id, files, entry, folder: "", diagnostics }, format);
  const placed = diagnostics.list.map((fault) => ({
    ...fault,
    file: kind === "manifest" && fault.file === "plugin.json" ? place : fault.file && join(root, fault.file),
  }));
  if (plugin) return { plugin, files, warnings: placed, root };
  const faults = placed.filter(({ severity }) => severity === "error");
  const [{ code, hint } = { code: "invalid-plugin", hint: "" }] = faults;
  const all = faults.map((fault) => `${fault.message} (${formatPlace(fault)})`);
  throw new PlugportError(code, `${id} cannot be read: ${all.join(" ")}`, hint);
}

function ownFile(name: string, path: string): PluginFile {
  try {
    const stats = statSync(path);
    enforceLimit("fileBytes", stats.size, path);
    return pluginFile(name, stats.isFile() ? readFileSync(path) : new Uint8Array(), false);
  } catch (error) {
    if (!(error instanceof Error && "syscall" in error)) throw error;
    throw new PlugportError(
      "path-missing",
      `${path} cannot be opened (${errorCode(error)}).`,
      "Correct the path, or remove it.",
    );
  }
}
