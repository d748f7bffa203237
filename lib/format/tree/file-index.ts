import { posix } from "node:path";
import { remembered } from "../remembered.ts";
import { compareText } from "../text.ts";
import type { PluginFile, PluginFiles } from "./files.ts";
import { pathKey } from "./paths.ts";

/** Looks paths up in any letter case, because a host on macOS would run `Hooks/hooks.json` too. */
export interface FileIndex {
  file(path: string): PluginFile | undefined;
  /** The paths of the files and folders directly in a folder, sorted. */
  children(folder: string): readonly string[];
}

export const indexFiles = remembered((files: PluginFiles): FileIndex => {
  const byKey = new Map<string, PluginFile>();
  const folders = new Map<string, Set<string>>();

  function add(path: string): void {
    const parent = path.includes("/") ? posix.dirname(path) : "";
    const siblings = folders.get(pathKey(parent));
    if (siblings) return void siblings.add(path);
    folders.set(pathKey(parent), new Set([path]));
    if (parent !== "") add(parent);
  }

  for (const file of files.values()) {
    byKey.set(pathKey(file.path), file);
    add(file.path);
  }
  const sorted = new Map(Array.from(folders, ([key, paths]) => [key, [...paths].toSorted(compareText)]));
  return { file: (path) => byKey.get(pathKey(path)), children: (folder) => sorted.get(pathKey(folder)) ?? [] };
});
