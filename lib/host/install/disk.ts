import { mkdirSync, readdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { errorCode } from "../../format/errors.ts";
import { JsonNode } from "../../format/json/json-node.ts";
import { decodeText } from "../../format/text.ts";
import type { PluginFile } from "../../format/tree/files.ts";

export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch (error) {
    if (errorCode(error) === "ENOENT") return [];
    throw error;
  }
}

export function readIfThere(path: string): Buffer | null {
  try {
    return readFileSync(path);
  } catch (error) {
    if (errorCode(error) === "ENOENT") return null;
    throw error;
  }
}

/** For a file of our own that counts as absent if it cannot be read. */
export function readJson(path: string): JsonNode {
  try {
    return JsonNode.of(JSON.parse(decodeText(readFileSync(path))), path);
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

export function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    // Reading it as a file will say what is wrong.
    return false;
  }
}

/** Makes the folder. The paths must have passed `createAdmission`. */
export function writeFiles(folder: string, files: Iterable<PluginFile>): void {
  const made = new Set<string>();
  mkdirSync(folder);
  for (const { path, bytes, executable } of files) {
    for (let end = path.indexOf("/"); end >= 0; end = path.indexOf("/", end + 1)) {
      const parent = path.slice(0, end);
      if (!made.has(parent)) mkdirSync(`${folder}/${parent}`);
      made.add(parent);
    }
    writeFileSync(`${folder}/${path}`, bytes, { mode: executable ? 0o755 : 0o644, flag: "wx" });
  }
}
