import type { Capability } from "../model.ts";
import { decodeText, words } from "../text.ts";
import type { PluginFiles } from "../tree/files.ts";
import type { Plugin } from "./read-plugin.ts";

const TOKEN = /(?:[^\s"';&|()<>\\]|\\.|"(?:[^"\\]|\\.)*"|'[^']*')+|&&|[;&|]{1,2}|\S/g;
/** Past any of these, what is started depends on more than can be read. */
const BRANCH =
  /^(\|\||[("'<{#]|if|for|while|until|case|function|eval|source|\.|command|which|type|hash|test|\[\[?|PATH=.*)$/;
const BUILT_IN = new Set(words(": cd echo exit export false printf read return set shift trap true umask unset wait"));
const LEADS = /^(\w+=.*|exec|env|nohup|time|!)$/s;
const OWN_FILE = /^(?:\$\{?\w*PLUGIN_ROOT\}?|\.)\/(.+)$/;

/** The programs that a plugin is sure to start and does not bring, each with the file that names it. */
export function programsOf({ capabilities, format }: Plugin, files: PluginFiles): Map<string, string> {
  const programs = new Map<string, string>();
  for (const capability of capabilities) {
    const { kind, file } = capability;
    const isPython = format === "superqode" && (kind === "hook" || kind === "module");
    const started = isPython
      ? ["python3"]
      : kind === "bin"
        ? [`./${file}`]
        : isCommand(capability)
          ? commandsIn(capability.detail)
          : [];
    for (const command of started) {
      const own = OWN_FILE.exec(command)?.[1] ?? (files.has(`bin/${command}`) ? `bin/${command}` : undefined);
      const program = own === undefined ? command : interpreterOf(files.get(own)?.bytes);
      if (program && /^(\/[\w./+-]*)?\w[\w.+-]*$/.test(program) && !programs.has(program))
        programs.set(program, own ?? file);
    }
  }
  return programs;
}

function isCommand({ kind, label = "", detail }: Capability): boolean {
  if (kind === "hook") return !/ \((http|prompt|agent|mcp_tool)\)$/.test(label);
  return ["mcp", "lsp", "monitor"].includes(kind) && !/^(\w+:\/\/|app )|\.(mcpb|dxt)$/.test(detail);
}

/** The first word of each command on the first line, up to where the line branches. */
export function commandsIn(text: string): string[] {
  const commands: string[] = [];
  let isAtStart = true;
  for (const [token] of text.slice(0, 4096).split("\n", 1).join("").matchAll(TOKEN)) {
    // What comes before `||` is allowed to fail.
    if (token === "||") commands.pop();
    if (BRANCH.test(token) && (isAtStart || token.length === 1)) break;
    if (/^(&&|;|\|)$/.test(token)) isAtStart = true;
    else if (isAtStart && !LEADS.test(token)) {
      isAtStart = false;
      commands.push(token.replaceAll(/["']/g, ""));
    }
  }
  return commands.filter((command) => !BUILT_IN.has(command));
}

function interpreterOf(bytes: Uint8Array = new Uint8Array()): string | undefined {
  const [program, ...rest] = words(/^#!(.*)/.exec(decodeText(bytes.subarray(0, 256)))?.[1] ?? "");
  return program?.endsWith("/env") ? rest.find((word) => /^[^-=][^=]*$/.test(word)) : program;
}
