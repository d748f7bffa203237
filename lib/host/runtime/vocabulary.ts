// Each system has its own names for the same tools and arguments, and a guard must not miss a call for that.
// Handlers get Kodine's, which are ours too.
import { isDeepStrictEqual } from "node:util";
import { PlugportError } from "../../format/errors.ts";
import type { JsonObject } from "../../format/model.ts";
import type { ToolCall } from "./points.ts";

export type Dialect = "claude" | "superqode" | "kairo";

const CLAUDE_TOOLS = new Map(
  [
    "Bash",
    "Read",
    "Write",
    "Edit",
    "MultiEdit",
    "Glob",
    "Grep",
    "Task",
    "Skill",
    "TodoWrite",
    "WebFetch",
    "WebSearch",
  ].map((name) => [name.toLowerCase(), name]),
);
const FILE_TOOLS = new Set(["read", "write", "edit", "multiedit"]);
const ARGUMENTS: Record<Dialect, Record<string, string>> = {
  claude: { filePath: "file_path", oldString: "old_string", newString: "new_string", replaceAll: "replace_all" },
  superqode: { filePath: "path", oldString: "old_text", newString: "new_text", replaceAll: "replace_all" },
  kairo: { filePath: "path", oldString: "originalText", newString: "newText" },
};
const OURS = new Map(
  Object.values(ARGUMENTS).flatMap((names) => Object.entries(names).map(([ours, theirs]) => [theirs, ours])),
);

/** The call in our words. `servers` are those of the running plugins. */
export function inOurWords<Call extends ToolCall>(call: Call, servers: { plugin: string; name: string }[]): Call {
  const { tool = "", args = {} } = call;
  const mcp = call.mcp ?? mcpToolOf(tool, servers);
  if (mcp) return { ...call, tool: mcpName(mcp), mcp, args };
  const plain = tool.trim().toLowerCase();
  const ours = CLAUDE_TOOLS.has(plain) ? plain : tool;
  return { ...call, tool: ours, args: ourArguments(ours, args) };
}

/** So that `Read` and `read` are one tool. */
export function ourName(tool: string): string {
  return inOurWords({ tool }, []).tool;
}

/** Takes them in any dialect. */
export function ourArguments(tool: string, args: JsonObject): JsonObject {
  if (!FILE_TOOLS.has(tool)) return args;
  const renamed = new Map<string, unknown>();
  for (const [key, value] of Object.entries(args)) {
    const ours = OURS.get(key) ?? key;
    if (renamed.has(ours) && !isDeepStrictEqual(renamed.get(ours), value))
      throw new PlugportError(
        "invalid-payload",
        `The call to ${tool} gives ${ours} under two names, so a guard could check the wrong one.`,
        "Give it once.",
      );
    renamed.set(ours, value);
  }
  return Object.fromEntries(renamed);
}

/** Rewritten arguments, spelt as in the call that they began as. */
export function inCallersWords(args: JsonObject, { tool = "", args: first = {} }: ToolCall): JsonObject {
  if (!FILE_TOOLS.has(tool.trim().toLowerCase())) return args;
  const used = Object.keys(first).filter((key) => OURS.has(key));
  const dialect = Object.values(ARGUMENTS).find((names) => used.every((key) => Object.values(names).includes(key)));
  const spelt = rename(args, {
    ...(used.length > 0 && dialect),
    ...Object.fromEntries(used.map((key) => [OURS.get(key), key])),
  });
  // A call may have had one value under two names, and neither may keep the old one.
  for (const key of Object.keys(first)) if ((OURS.get(key) ?? key) in args) spelt[key] = args[OURS.get(key) ?? key];
  return spelt;
}

/** `names` holds every name that a matcher may know the tool by, the system's own first. */
export function inDialect(
  { tool = "", args = {}, mcp }: ToolCall,
  dialect: Dialect,
): { names: string[]; args: JsonObject } {
  const spelt = FILE_TOOLS.has(tool) ? rename(args, ARGUMENTS[dialect]) : args;
  if (!mcp)
    return { names: [...new Set([(dialect === "claude" && CLAUDE_TOOLS.get(tool)) || tool, tool])], args: spelt };
  const { plugin, server, tool: own } = mcp;
  const names =
    dialect === "claude"
      ? [...(plugin ? [`mcp__plugin_${plugin}_${server}__${own}`] : []), `mcp__${server}__${own}`]
      : [`mcp_${tool}`, `mcp_${server}_${own}`];
  return { names: [...names, tool, `${server}_${own}`], args: spelt };
}

export function mcpName({ plugin, server, tool }: NonNullable<ToolCall["mcp"]>): string {
  return toolName(plugin ? [plugin, server, tool] : [server, tool]);
}

/** In the characters that every model's API takes. */
export function toolName(parts: string[]): string {
  return parts.join("_").replaceAll(/[^\w-]/g, "_");
}

function mcpToolOf(name: string, servers: { plugin: string; name: string }[]): ToolCall["mcp"] {
  // `db_admin` must be tried before `db`.
  for (const { plugin, name: server } of servers.toSorted(
    (a, b) => (b.plugin + b.name).length - (a.plugin + a.name).length,
  )) {
    const prefix = [toolName([plugin, server, ""]), `mcp__plugin_${plugin}_${server}__`].find((each) =>
      name.startsWith(each),
    );
    if (prefix) return { plugin, server, tool: name.slice(prefix.length) };
  }
  const [, server, tool] = /^mcp__(.+?)__(.+)$/.exec(name) ?? [];
  return server && tool ? { server, tool } : undefined;
}

function rename(args: JsonObject, names: Record<string, string>): JsonObject {
  return Object.fromEntries(
    Object.entries(args).map(([key, value]) => [Object.hasOwn(names, key) ? names[key] : key, value]),
  );
}
