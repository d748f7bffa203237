import type { JsonObject } from "../../../format/model.ts";

const TOOLS = ["Bash", "Read", "Write", "Edit", "Glob", "Grep", "Task", "WebFetch", "WebSearch"];
const FILE_TOOLS = new Set(["Read", "Write", "Edit"]);
const FILE_ARGUMENTS = [
  ["filePath", "file_path"],
  ["oldString", "old_string"],
  ["newString", "new_string"],
  ["replaceAll", "replace_all"],
] as const;

export interface HookCall {
  /** The name that hook files use. */
  tool: string;
  /** Every name that a matcher may know the tool by. */
  names: string[];
  input: JsonObject;
  /** Puts a hook's rewritten input back into the caller's words. */
  toArgs(input: JsonObject): JsonObject;
}

/** A guard written for `Read { file_path }` must not miss a call to `read { filePath }`. */
export function inHookWords(tool: string, args: JsonObject): HookCall {
  const known = TOOLS.find((name) => name.toLowerCase() === tool.toLowerCase());
  const pairs = FILE_TOOLS.has(known ?? "")
    ? FILE_ARGUMENTS.filter(([canonical]) => canonical in args || tool !== known)
    : [];
  const rename = (from: JsonObject, names: Map<string, string>): JsonObject =>
    Object.fromEntries(Object.entries(from).map(([key, value]) => [names.get(key) ?? key, value]));
  return {
    tool: known ?? tool,
    names: known ? [known, known.toLowerCase()] : [tool],
    input: rename(args, new Map(pairs)),
    toArgs: (input) => rename(input, new Map(pairs.map(([canonical, own]) => [own, canonical]))),
  };
}
