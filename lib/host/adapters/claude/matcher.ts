import { isNameList } from "../../../format/plugin/check-hook.ts";
import type { HookCall } from "./tool-names.ts";

/** A list of exact names, or else a regular expression. One that does not compile throws. */
export function matchesTool(matcher: string | null, { names }: HookCall): boolean {
  if (matcher === null || matcher === "*") return true;
  if (isNameList(matcher)) return matcher.split(/[,|]/).some((name) => names.includes(name.trim()));
  const pattern = new RegExp(matcher);
  return names.some((name) => pattern.test(name));
}

/** A hook's `if`, such as `Bash(git push *)`. In doubt the hook runs: it can still decide to say nothing. */
export function meetsCondition(rule: string | null, call: HookCall): boolean {
  const [, tool, pattern] = /^([\w-]+)(?:\((.*)\))?$/s.exec(rule ?? "") ?? [];
  if (!tool) return true;
  // A rule that names an MCP server covers all of its tools.
  if (!matchesTool(tool, call) && !call.tool.startsWith(`${tool}__`)) return false;
  const subject = call.input.command ?? call.input.file_path;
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
