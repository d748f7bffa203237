import { posix } from "node:path";
import { marketplaceRootOf } from "../marketplace/locations.ts";
import { MANIFEST_FILES } from "../plugin/fields.ts";

/** What a path that someone typed stands for: a folder, and perhaps one file in it that they meant. */
export interface Subject {
  folder: string;
  /** From the folder. Null when all of it is meant. */
  file: string | null;
  kind: "marketplace" | "manifest" | "lone-manifest" | "folder" | "component";
}

const MANIFEST_FOLDERS = MANIFEST_FILES.map((path) => posix.dirname(path)).filter((folder) => folder !== ".");
const COMPONENT = /(^|\/)(hooks|\.?mcp|\.?lsp|monitors|settings)\.json$|(?<!\.json)$/i;

/** Takes an absolute path. `listsPlugins` says that a file has a `plugins` key. */
export function subjectOf(path: string, isFolder: boolean, listsPlugins: boolean): Subject {
  const under = (ending: string): string => posix.resolve(path.slice(0, -ending.length));
  if (isFolder) {
    const hidden = MANIFEST_FOLDERS.find((folder) => path.endsWith(`/${folder}`));
    return { folder: hidden ? under(hidden) : path, file: null, kind: "folder" };
  }
  const manifest = [...MANIFEST_FILES, "package.json"].find((file) => path.endsWith(`/${file}`));
  if (manifest) return { folder: under(manifest), file: manifest, kind: "manifest" };
  if (listsPlugins || path.endsWith("marketplace.json")) {
    const folder = marketplaceRootOf(path);
    return { folder, file: posix.relative(folder, path), kind: "marketplace" };
  }
  return {
    folder: posix.dirname(path),
    file: posix.basename(path),
    kind: COMPONENT.test(path) ? "component" : "lone-manifest",
  };
}
