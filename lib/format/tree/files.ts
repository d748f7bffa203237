import { sha256, treeDigest, type FileRecord } from "../digest.ts";
import { remembered } from "../remembered.ts";

export interface PluginFile extends FileRecord {
  bytes: Uint8Array;
}

/** A plugin's whole content by path: plain files only, with links already replaced. */
export type PluginFiles = ReadonlyMap<string, PluginFile>;

export function pluginFile(path: string, bytes: Uint8Array, executable: boolean): PluginFile {
  return { path, bytes, executable, hash: sha256(bytes) };
}

export function filesByPath(files: PluginFile[]): PluginFiles {
  return new Map(files.map((file) => [file.path, file]));
}

export const digestOf = remembered((files: PluginFiles) => treeDigest(files.values()));
