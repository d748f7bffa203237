import { realpathSync, statSync } from "node:fs";
import { basename, dirname, relative } from "node:path";
import { errorCode, PlugportError } from "../../../format/errors.ts";
import { MANIFEST_FILES } from "../../../format/plugin/fields.ts";
import { quote } from "../../../format/text.ts";
import type { Tree } from "../../../format/tree/tree.ts";
import { subjectOf } from "../../../format/validate/subject.ts";
import { openWorkingTree } from "../../../sources/working-tree.ts";
import { linkedPath } from "../state/paths.ts";
import type { Loaded } from "../store/loaded.ts";
import { holdsAny, readDirect } from "./read-direct.ts";

const BY_LAYOUT = ["skills", "commands", "agents", "hooks/hooks.json", ".mcp.json", "SKILL.md", "output-styles"];

/** Reads a path as it is now. `id` is given once it is installed, and `root` is the folder that it runs from. */
export async function readLinked(from: string, source: string, id?: string): Promise<Loaded & { root: string }> {
  const path = realPath(from, source, id);
  const subject = subjectOf(path, statSync(path).isDirectory(), false);
  if (subject.kind === "component") {
    const hint = "Give the plugin's folder, or its plugin.json.";
    throw new PlugportError("not-a-plugin", `${quote(source)} is not a plugin's manifest.`, hint);
  }
  const root = subject.folder;
  const working = await openWorkingTree(root);
  const [tree, start] = [withoutProjectFiles(working.tree, relative(working.root, from)), working.start];
  const place = { tree, folder: start, shown: quote(source), name: basename(root) };
  const mayBeAlone =
    subject.kind === "lone-manifest" || (subject.kind === "manifest" && subject.file === MANIFEST_FILES.at(-1));
  if (!mayBeAlone) return { ...(await readDirect(place)), root };

  // A manifest may lie among other people's files, as in a downloads folder. It brings them only if it has a use for them.
  const alone = await readDirect({ ...place, file: basename(path) });
  const usesFiles =
    alone.plugin.capabilities.length > 0
      ? /PLUGIN_ROOT|"(path|handler|target)"|"\.\//
      : /"(skills|path)"\s*:\s*(?!\[\s*\])|"\.\//;
  const text = Buffer.from(alone.files.get("plugin.json")?.bytes ?? []).toString();
  if (!usesFiles.test(text) && !(subject.kind === "manifest" && (await holdsAny(tree, start, BY_LAYOUT))))
    return { ...alone, root };
  if (subject.kind === "manifest") return { ...(await readDirect(place)), root };
  throw new PlugportError(
    "not-a-plugin",
    `${quote(source)} names other files, and a manifest of that name brings none.`,
    `Save it as plugin.json in a folder with them, such as ${quote(dirname(source))}, and install that.`,
  );
}

export function realPath(from: string, source: string, id?: string): string {
  try {
    return realpathSync(linkedPath(from, source));
  } catch (error) {
    const fault = `cannot be opened (${errorCode(error)}).`;
    if (id === undefined)
      throw new PlugportError(
        "path-missing",
        `${quote(source)} ${fault}`,
        "Give a plugin's folder or its plugin.json.",
      );
    const hint = `Put the plugin there, as by having whoever linked it commit it, or run \`plugport uninstall ${id}\`.`;
    throw new PlugportError("path-missing", `${id} is linked to ${quote(source)}, which ${fault}`, hint);
  }
}

/** A project may lie in the folder that it links, and its lockfile cannot hold its own hash. */
function withoutProjectFiles(tree: Tree, project: string): Tree {
  const list: Tree["list"] = async (folder) => {
    const entries = await tree.list(folder);
    return folder === project
      ? new Map([...entries].filter(([name]) => !/^\.?plugport\.(json|lock)(\.|$)/.test(name)))
      : entries;
  };
  return { ...tree, list };
}
