import { isObject } from "../../../format/json/json-node.ts";
import { isNameList } from "../../../format/plugin/name-list.ts";
import type { Occasion } from "./events.ts";

/** A list of exact names, or else a regular expression. One that does not compile throws. */
export function matches(matcher: string | null, { subjects: names }: Occasion): boolean {
  if (matcher === null || matcher === "*" || !names) return true;
  if (isNameList(matcher)) return matcher.split(/[,|]/).some((name) => names.includes(name.trim()));
  const pattern = new RegExp(matcher);
  return names.some((name) => pattern.test(name));
}

/** A hook's `if`, such as `Bash(git push *)`. In doubt the hook runs: it can still decide to say nothing. */
export function meetsCondition(rule: string | null, call: Occasion): boolean {
  const [, tool, pattern] = /^([\w-]+)(?:\(([^()]*)\))?$/.exec(rule ?? "") ?? [];
  const args = call.input.tool_input;
  if (!tool || !isObject(args)) return true;
  // A rule that names an MCP server covers all of its tools.
  // One for Edit covers every tool that changes a file.
  if (
    !matches(tool === "Edit" ? "Edit|Write|MultiEdit|NotebookEdit" : tool, call) &&
    !call.subjects?.some((name) => name.startsWith(`${tool}__`))
  )
    return false;
  const subject = args.command ?? args.file_path;
  if (!pattern || /[?[\]{}\\]/.test(pattern) || typeof subject !== "string") return true;
  // Anywhere in the text, since a command can follow `&&` and a path can be absolute.
  const text = subject.replaceAll(/\s+/g, " ");
  let from = 0;
  return pattern
    .replace(/^(\.|~|\/)?\/|[: ]\*$/g, "")
    .split(/\/?\*+\/?/)
    .every((part) => {
      const at = text.indexOf(part, from);
      from = at + part.length;
      return at >= 0;
    });
}
