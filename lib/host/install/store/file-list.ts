// A folder in the store has a list of its own files, so that those which a plugin generates do not count as tampering.
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { FileRecord } from "../../../format/digest.ts";
import { pluginFile, type PluginFile } from "../../../format/tree/files.ts";
import { readJson } from "../disk.ts";

export const FILE_LIST = ".files.json";

export function writeFileList(slot: string, files: Iterable<FileRecord>): void {
  const list = Object.fromEntries(Array.from(files, (file) => [file.path, stampOf(file)]));
  writeFileSync(join(slot, FILE_LIST), JSON.stringify(list));
}

/** Each listed path with its file, or with null if that is gone or changed. Yields the list itself if it is unreadable. */
export function* listedFiles(slot: string, folder: string): Iterable<[path: string, file: PluginFile | null]> {
  const list = readJson(join(slot, FILE_LIST));
  if (!list.exists) yield [FILE_LIST, null];
  for (const [path, { value: stamp }] of list.entries()) {
    let file: PluginFile | null = null;
    try {
      const at = join(folder, path);
      file = pluginFile(path, readFileSync(at), String(stamp).endsWith("755") && (statSync(at).mode & 0o100) !== 0);
    } catch {
      // It counts as gone, whatever keeps it from being read.
    }
    yield [path, file && stampOf(file) === stamp ? file : null];
  }
}

export function damagedFiles(slot: string, folder: string): string[] {
  const damaged: string[] = [];
  for (const [path, file] of listedFiles(slot, folder)) if (!file) damaged.push(path);
  return damaged;
}

function stampOf({ hash, executable }: FileRecord): string {
  return `${hash} ${executable ? 755 : 644}`;
}
