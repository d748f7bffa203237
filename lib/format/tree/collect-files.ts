import type { Diagnostics } from "../diagnostics.ts";
import { enforceLimit, LIMITS } from "../limits.ts";
import { quote } from "../text.ts";
import { filesByPath, pluginFile, type PluginFiles } from "./files.ts";
import { createAdmission, joinPath } from "./paths.ts";
import { locate, type Located, type NotLocated, type Tree } from "./tree.ts";

export interface FoundFile {
  path: string;
  target: Located;
}

const LEFT_OUT: Record<NotLocated["kind"], [code: string, reason: string, hint: string]> = {
  missing: ["link-dangles", "it links to something that is not there", "Commit its target, or remove the link."],
  loop: ["link-loops", "it links in a circle", "Point the link at a file, or at a folder that does not hold it."],
  outside: ["link-outside", "it links out of the repository", "Copy its target into the repository."],
  submodule: ["submodule", "it is in a git submodule", "Copy the files that the plugin needs into the repository."],
};

/** Reads everything under a folder of the tree, with each link replaced by its target. */
export async function collectFiles(tree: Tree, root: string, diagnostics: Diagnostics): Promise<PluginFiles> {
  return readFound(tree, await findFiles(tree, root, diagnostics));
}

export async function readFound(tree: Tree, found: FoundFile[]): Promise<PluginFiles> {
  const files = found.map(async ({ path, target }) =>
    pluginFile(path, await tree.read(target.path), target.executable),
  );
  return filesByPath(await Promise.all(files));
}

/** Lists a plugin's files without reading them, so that one past a limit is refused before it takes any memory. */
export async function findFiles(tree: Tree, root: string, diagnostics: Diagnostics): Promise<FoundFile[]> {
  const admit = createAdmission();
  const found: FoundFile[] = [];
  let leftOut = 0;

  async function walk(path: string, folder: string, outerFolders: string[]): Promise<void> {
    enforceLimit("nesting", outerFolders.length, quote(path));
    const trail = [...outerFolders, folder];
    const entries = await tree.list(folder);
    // Links can multiply empty folders and bad links without adding one file, so those count too.
    if (entries.size === 0) enforceLimit("pluginFiles", ++leftOut, "The plugin");
    // Each answer from git is a round trip, so the folders below are asked for together.
    for (const [name, { kind }] of entries.size > LIMITS.pluginFiles ? [] : entries)
      if (kind === "folder") tree.list(joinPath(folder, name)).catch(() => {});
    for (const [name, entry] of entries) {
      const [shown, real] = [joinPath(path, name), joinPath(folder, name)];
      let target: Located | NotLocated =
        entry.kind === "link" ? await locate(tree, real) : { ...entry, kind: entry.kind, path: real };
      if (target.kind === "folder" && holdsAny(target.path, trail)) target = { kind: "loop", path: real };

      if (target.kind === "folder") await walk(shown, target.path, trail);
      else if (target.kind === "file") {
        admit(shown, target.size);
        found.push({ path: shown, target });
      } else {
        enforceLimit("pluginFiles", ++leftOut, "The plugin");
        const [code, reason, hint] = LEFT_OUT[target.kind];
        diagnostics.warn(code, `${quote(shown)} is left out: ${reason}.`, hint, { file: real });
      }
    }
  }

  await walk("", root, []);
  return found;
}

function holdsAny(folder: string, paths: string[]): boolean {
  return paths.some((path) => folder === "" || path === folder || path.startsWith(`${folder}/`));
}
