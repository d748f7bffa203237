import { readdirSync, readFileSync, renameSync, statSync } from "node:fs";
import { errorCode } from "../../format/errors.ts";
import { JsonNode } from "../../format/json/json-node.ts";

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

export function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    // Reading it as a file will say what is wrong.
    return false;
  }
}
