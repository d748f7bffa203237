// A folder in the store has a list of its own files, so that those which a plugin generates do not count as tampering.
import { readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { FileRecord } from "../../../format/digest.ts";
import { errorCode } from "../../../format/errors.ts";
import { JsonNode } from "../../../format/json/json-node.ts";
import { pluginFile, type PluginFile } from "../../../format/tree/files.ts";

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

/** For the store's own notes, which are only ever a shortcut. */
export function readJson(path: string): JsonNode {
  try {
    return JsonNode.of(JSON.parse(readFileSync(path, "utf8")), path);
  } catch {
    return JsonNode.of(null, path);
  }
}

/** False if something is there already. */
export function moveIfFree(from: string, to: string): boolean {
  try {
    renameSync(from, to);
    return true;
  } catch (error) {
    if (["ENOTEMPTY", "EEXIST", "ENOTDIR"].includes(errorCode(error) ?? "")) return false;
    throw error;
  }
}

/** Puts a staged folder in place, unless another process has put a whole one there. A damaged one goes to `bin`. */
export function moveIn(staged: string, target: string, isWhole: () => boolean, bin: () => string): void {
  while (!moveIfFree(staged, target) && !isWhole()) {
    try {
      renameSync(target, bin());
    } catch (error) {
      if (errorCode(error) !== "ENOENT") throw error;
    }
  }
}

function stampOf({ hash, executable }: FileRecord): string {
  return `${hash} ${executable ? 755 : 644}`;
}
