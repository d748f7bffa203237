// `run`: one plugin's tool, action, command or skill, by name.
import { errorMessage, PlugportError } from "../../format/errors.ts";
import { nameKey } from "../../format/identity.ts";
import { isObject } from "../../format/json/json-node.ts";
import type { JsonObject } from "../../format/model.ts";
import { didYouMean } from "../../format/suggest.ts";
import { quote, truncate } from "../../format/text.ts";
import type { Services, Tool } from "./adapter.ts";
import { callTool } from "./call-tool.ts";
import { asText } from "./parts.ts";
import type { Member } from "./registrations.ts";
import { commandsOf, findCommand, runCommand } from "./run-command.ts";
import type { RunResult, ToolResult } from "./types.ts";

/** `members` are those of one id, which a package and a file may share. */
export async function runNamed(
  services: Services,
  members: Member[],
  name: string,
  data: JsonObject,
  words: string[],
): Promise<RunResult> {
  const tools = members.flatMap((member) => (member.activation.tools ?? []).map((tool) => ({ member, tool })));
  const named = (): (typeof tools)[number] | undefined =>
    tools.findLast(({ tool }) =>
      [tool.name, ...(tool.shortNames ?? [])].some((each) => nameKey(each) === nameKey(name)),
    );
  const commands = commandsOf(members);
  const command = named() ? undefined : findCommand(commands, name);
  if (command) {
    const result = await runCommand(services, command, argumentsOf(data, words), {});
    return {
      ...(result.status === "ok" ? { success: true, data: result.text } : { success: false, error: result.text }),
      ...remarksOf(result),
    };
  }

  const faults: string[] = [];
  for (const member of members) {
    for (const server of member.activation.servers ?? []) {
      if (named()) break;
      const own = await server.tools().catch((error: unknown) => (faults.push(errorMessage(error)), []));
      tools.push(...own.map((tool) => ({ member, tool })));
    }
  }
  const held = named();
  if (!held && faults.length > 0) return { success: false, error: faults.join(" ") };
  if (!held) {
    const names = [
      ...tools.map(({ tool }) => tool.shortNames?.[0] ?? tool.name),
      ...commands.map((each) => each.command.prompt.name),
    ];
    const otherwise =
      names.length > 0 ? `It has ${truncate(names.join(", "), 600)}.` : "It has none. Try `plugport emit`.";
    const message = `${members[0]?.id} has no tool, action or command ${quote(name)}.`;
    throw new PlugportError("unknown-name", message, didYouMean(name, names, otherwise));
  }
  const result = await callTool(services, held, { args: { ...(await wordsAsArgs(held.tool, words)), ...data } });
  if (result.status === "ok") return { success: true, data: result.data ?? result.output, ...remarksOf(result) };
  return {
    success: false,
    error: result.output,
    ...(result.data !== undefined && { data: result.data }),
    ...remarksOf(result),
  };
}

function remarksOf({ context, halt }: Pick<ToolResult, "context" | "halt">): Pick<RunResult, "context" | "halt"> {
  return { ...(context.length > 0 && { context }), ...(halt !== undefined && { halt }) };
}

function argumentsOf(data: JsonObject, words: string[]): string {
  const [stray] = Object.keys(data).filter((key) => key !== "arguments" && key !== "args");
  if (stray !== undefined)
    throw new PlugportError(
      "invalid-payload",
      `A command takes a line of text, and no ${quote(stray)}.`,
      'Give its arguments as words after its name, or as { "arguments": "…" }.',
    );
  const given = data.arguments ?? data.args ?? [];
  const all = [...(Array.isArray(given) ? given.map(asText) : []), ...words];
  // A phrase among several words gets its quotes back, so that it keeps its position.
  const line = all.map((word) =>
    all.length > 1 && /^$|^["']|\s/.test(word) ? `"${word.replaceAll(/["\\]/g, "\\$&")}"` : word,
  );
  return [...(Array.isArray(given) ? [] : [asText(given)]), ...line].join(" ");
}

async function wordsAsArgs(tool: Tool, words: string[]): Promise<JsonObject> {
  if (words.length === 0) return {};
  const args = await tool.parseWords?.(words);
  if (isObject(args)) return args;
  throw new PlugportError(
    "invalid-payload",
    `${quote(tool.name)} takes no words after its name.`,
    `Give its arguments as --data '{"name":"value"}'.`,
  );
}
