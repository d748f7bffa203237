import { attempt } from "../attempt.ts";
import { Diagnostics } from "../diagnostics.ts";
import { isName, NAME_HINT } from "../identity.ts";
import { JsonNode } from "../json/json-node.ts";
import { enforceLimit } from "../limits.ts";
import { ENTRY_FILE } from "../marketplace/locations.ts";
import type { EntryResult } from "../marketplace/read-entry.ts";
import type { Format } from "../model.ts";
import { formatsOf, peek } from "../plugin/detect-format.ts";
import { MANIFEST_FILES } from "../plugin/fields.ts";
import { READERS } from "../plugin/formats/readers.ts";
import { readFiles, type FolderOutcome } from "../plugin/read-folder.ts";
import { quote } from "../text.ts";
import { collectFiles } from "../tree/collect-files.ts";
import { filesByPath, pluginFile, type PluginFiles } from "../tree/files.ts";
import { joinPath } from "../tree/paths.ts";
import { locate, type Tree } from "../tree/tree.ts";
import { isReservedByClaude, warnOfReserved } from "./reserved-names.ts";
import type { Subject } from "./subject.ts";

const SIGNS_OF_A_PLUGIN = [
  ...MANIFEST_FILES,
  "skills",
  "commands",
  "agents",
  "hooks/hooks.json",
  ".mcp.json",
  "SKILL.md",
];

export async function looksLikePlugin(tree: Tree, folder: string): Promise<boolean> {
  for (const sign of SIGNS_OF_A_PLUGIN)
    if ((await locate(tree, joinPath(folder, sign))).kind !== "missing") return true;
  const npmPackage = await attempt(() => oneFile(tree, joinPath(folder, "package.json"), "package.json"));
  return !(npmPackage instanceof Error) && formatsOf(npmPackage)[0] !== "claude";
}

/** A plugin with no entry, named by its manifest or else by its folder. */
export async function readLonePlugin(
  tree: Tree,
  folder: string,
  { kind, file, folder: path }: Subject,
  { packageVersion, format: given }: { packageVersion?: string | null; format?: Format } = {},
): Promise<EntryResult<FolderOutcome>> {
  const diagnostics = new Diagnostics();
  const shownAs = joinPath(folder, file ?? "") || ".";
  let name = path.split("/").at(-1) ?? "";
  try {
    const isAlone = kind === "lone-manifest";
    const files = await (isAlone ? oneFile(tree, shownAs, "plugin.json") : collectFiles(tree, folder, diagnostics));
    const meant = kind === "manifest" && file !== null ? file : undefined;
    const format =
      given ??
      formatsOf(files).find((each) => !meant || READERS[each].manifests.includes(meant)) ??
      formatsOf(files)[0] ??
      "claude";
    const manifestFile = READERS[format].manifests.find((each) => (meant ? each === meant : files.has(each)));
    const manifest = peek(files, manifestFile ?? "");
    const own = manifest.get(format === "superqode" && manifest.get("id").text ? "id" : "name");
    name = (manifestFile === "package.json" ? own.text?.split("/").at(-1) : own.text) ?? name;
    const place = { ...own.place, file: joinPath(folder, own.file) };
    if (own.text && !isName(name))
      diagnostics.error("invalid-name", `${quote(name)} cannot be a plugin's name.`, NAME_HINT, place);
    if (manifestFile?.startsWith(".claude-plugin/") && isReservedByClaude(name))
      warnOfReserved(name, place, diagnostics);
    const entry = JsonNode.of({}, ENTRY_FILE, shownAs);
    // An error in the name must not hide the others.
    const found = new Diagnostics();
    const outcome = readFiles({ name, files, entry, folder, manifestFile, packageVersion, diagnostics: found }, format);
    diagnostics.addAll(found.list);
    // The files beside a manifest of another name are not known to be its own.
    const list = isAlone
      ? diagnostics.list
          .filter(({ code }) => !/^(path|script)-missing$/.test(code))
          .map((each) => ({ ...each, file: shownAs }))
      : diagnostics.list;
    return { ...(diagnostics.failed ? { status: "invalid" } : outcome), name, diagnostics: list };
  } catch (error) {
    diagnostics.caught("error", error, { file: shownAs });
    return { status: "invalid", name, diagnostics: diagnostics.list };
  }
}

async function oneFile(tree: Tree, path: string, name: string): Promise<PluginFiles> {
  const found = await locate(tree, path);
  if (found.kind !== "file") return new Map();
  enforceLimit("manifestBytes", found.size, quote(path));
  return filesByPath([pluginFile(name, await tree.read(found.path), false)]);
}
