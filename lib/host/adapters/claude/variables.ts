import type { Setting, SettingValue } from "../../../format/model.ts";
import { asVariable } from "../../install/settings/values.ts";

export interface Places {
  root: string;
  /** Survives updates. */
  data: string;
  project: string;
  settings: Map<Setting, SettingValue>;
}

const REFERENCE =
  /\$\{((?:CLAUDE_|KAIRO_)?(?:PLUGIN_ROOT|PLUGIN_DATA)|(?:CLAUDE|KAIRO)_PROJECT_DIR|CLAUDE_PLUGIN_OPTION_\w+)\}/;
const OPTION = "CLAUDE_PLUGIN_OPTION_";
const SHELL_TOKEN = new RegExp(String.raw`${REFERENCE.source}|\$\(|[^]`, "g");
/** Means the same to a shell, and to any language in a here-document, however it is quoted. */
const INERT = /^[\w@+./-]+$/;

export function variablesOf({ root, data, project, settings }: Places): Record<string, string> {
  const variables: Record<string, string> = { PLUGIN_ROOT: root, PLUGIN_DATA: data };
  for (const prefix of ["CLAUDE", "KAIRO"]) {
    Object.assign(variables, {
      [`${prefix}_PLUGIN_ROOT`]: root,
      [`${prefix}_PLUGIN_DATA`]: data,
      [`${prefix}_PROJECT_DIR`]: project,
    });
  }
  for (const [{ key }, value] of settings) variables[OPTION + asVariable(key)] = String(value);
  return variables;
}

/** For text that no shell will read. */
export function expandVariables(text: string, places: Places): string {
  const variables = variablesOf(places);
  return withOptions(text).replaceAll(new RegExp(REFERENCE, "g"), (_, name: string) => variables[name] ?? "");
}

/** For a shell command. */
export function placeVariables(command: string, places: Places): string {
  // A setting is never pasted in, since anyone on the machine can read a command line.
  const variables = variablesOf({ ...places, settings: new Map() });
  const pasted = withOptions(command).replaceAll(new RegExp(REFERENCE, "g"), (reference, name: string) =>
    INERT.test(variables[name] ?? "") ? (variables[name] ?? "") : reference,
  );
  return quoteVariables(pasted);
}

function withOptions(text: string): string {
  return text.replaceAll(/\$\{user_config\.([\w.-]+)\}/g, (_, key: string) => `\${${OPTION}${asVariable(key)}}`);
}

/**
 * Requotes each reference so that the shell reads its value from the environment as one word, however it was quoted.
 * Pasting the path in would split it at spaces, and run whatever a folder's name spells.
 */
function quoteVariables(command: string): string {
  // What would close each quote, bracket or comment that is open here.
  const open: string[] = [];
  let escaped = false;
  return command.replaceAll(SHELL_TOKEN, (token, name: string | undefined, at: number) => {
    const inside = open.at(-1);
    if (escaped) escaped = false;
    else if (name) return inside === "'" ? `'"${token}"'` : inside === '"' ? token : `"${token}"`;
    else if (token === inside) open.pop();
    else if (inside === "'" || inside === "\n") return token;
    else if (token === "#" && inside !== '"' && /^[\s;]?$/.test(command.charAt(at - 1))) open.push("\n");
    else if (token === "\\") escaped = true;
    else if (token === "$(" || (token === "(" && inside !== '"')) open.push(")");
    else if (inside !== '"' && (token === '"' || token === "'")) open.push(token);
    return token;
  });
}
