import type { JsonNode } from "../json/json-node.ts";
import { compareText, shellWord } from "../text.ts";

/** A declared `command` with its `env` and `args`, as one would type it. The environment can decide what runs. */
export function commandLine(node: JsonNode): string | null {
  const [program, ...leading] = node.get(node.get("command").exists ? "command" : "exec").texts();
  if (program === undefined) return null;
  const variables = Object.entries(environmentOf(node))
    .toSorted(([a], [b]) => compareText(a, b))
    .map(([name, value]) => `${shellWord(name)}=${shellWord(value)}`);
  return [...variables, program, ...[...leading, ...argumentsOf(node)].map(shellWord)].join(" ");
}

/** What Copilot and Codex run in place of `command`, by shell or by system. */
export function otherCommands(node: JsonNode): string[] {
  const keys = ["bash", "powershell", "commandWindows", ...(node.get("command").exists ? ["exec"] : [])];
  return keys.flatMap((key) => node.get(key).text ?? []);
}

/** A declared `url` with its `headers`, which can send the user's variables along. */
export function addressOf(node: JsonNode): string | null {
  const url = node.get("url").text;
  const headers = node.get("headers").entries();
  return url && [url, ...headers.map(([name, value]) => `${name}: ${wordOf(value)}`)].join("\n");
}

export function argumentsOf(node: JsonNode): string[] {
  return node.get("args").items().map(wordOf);
}

export function environmentOf(node: JsonNode): Record<string, string> {
  return Object.fromEntries(
    node
      .get("env")
      .entries()
      .map(([name, value]) => [name, wordOf(value)]),
  );
}

function wordOf({ value }: JsonNode): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}
