// Reading the files that users keep for the other systems.
import { lstatSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { errorCode, PlugportError } from "../../../format/errors.ts";
import { isObject, JsonNode } from "../../../format/json/json-node.ts";
import { parseJson } from "../../../format/json/parse-json.ts";
import { enforceLimit } from "../../../format/limits.ts";
import { compareText, quote } from "../../../format/text.ts";
import { isFolder } from "../disk.ts";

/** Null if it is not there. */
export function readUserFile(path: string): Buffer | null {
  return unlessAbsent(path, () => {
    const stats = statSync(path);
    if (!stats.isFile())
      throw new PlugportError("unreadable-file", `${path} is not a file.`, "Make it one, or delete it.");
    enforceLimit("manifestBytes", stats.size, path);
    return readFileSync(path);
  });
}

/** A file that is missing or blank is an empty object. */
export function readUserJson(path: string, bytes: Uint8Array | null = readUserFile(path)): JsonNode {
  if (!bytes || Buffer.from(bytes).toString().trim() === "") return JsonNode.of({}, path);
  const root = parseJson(bytes, path);
  if (isObject(root.value)) return root;
  throw new PlugportError("invalid-json", `${path} holds ${quote(root.value)}, not an object.`, "Write { … }.");
}

/** Sorted by name, with links followed and hidden files left out. */
export function entriesIn(folder: string): { name: string; path: string; isFolder: boolean }[] {
  return (unlessAbsent(folder, () => readdirSync(folder)) ?? [])
    .filter((name) => !name.startsWith("."))
    .toSorted(compareText)
    .map((name) => ({ name, path: join(folder, name), isFolder: isFolder(join(folder, name)) }));
}

/** A link that leads nowhere counts, and so does what may not be looked at, so that reading it reports the fault. */
export function isThere(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  } catch {
    return true;
  }
}

function unlessAbsent<T>(path: string, read: () => T): T | null {
  try {
    return read();
  } catch (error) {
    if (errorCode(error) === "ENOENT" || errorCode(error) === "ENOTDIR") return null;
    if (!(error instanceof Error && "syscall" in error)) throw error;
    throw new PlugportError(
      "unreadable-file",
      `${path} cannot be read (${errorCode(error)}).`,
      "Check its permissions.",
    );
  }
}
