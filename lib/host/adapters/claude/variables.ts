import { existsSync, mkdirSync } from "node:fs";
import type { Setting, SettingValue } from "../../../format/model.ts";
import { asVariable } from "../../install/settings/values.ts";
import type { Environment } from "../../runtime/processes.ts";
import { OPTION, settingsAsVariables } from "../common/settings.ts";
import { isInert, quoteVariables } from "../common/shell-text.ts";

export interface Places {
  root: string;
  /** Survives updates. */
  data: string;
  project: string;
  settings: Map<Setting, SettingValue>;
  /** For a prompt: its own folder, and the session that uses it. */
  skill?: string;
  session?: string;
}

const REFERENCE =
  /\$\{((?:CLAUDE_|KAIRO_)?(?:PLUGIN_ROOT|PLUGIN_DATA)|(?:CLAUDE|KAIRO)_PROJECT_DIR|CLAUDE_(?:SKILL_DIR|SESSION_ID|PLUGIN_OPTION_\w+))\}/;

export function variablesOf({ root, data, project, settings, skill, session }: Places): Record<string, string> {
  const variables: Record<string, string> = { PLUGIN_ROOT: root, PLUGIN_DATA: data };
  for (const prefix of ["CLAUDE", "KAIRO"]) {
    Object.assign(variables, {
      [`${prefix}_PLUGIN_ROOT`]: root,
      [`${prefix}_PLUGIN_DATA`]: data,
      [`${prefix}_PROJECT_DIR`]: project,
    });
  }
  if (skill !== undefined) variables.CLAUDE_SKILL_DIR = skill;
  if (session !== undefined) variables.CLAUDE_SESSION_ID = session;
  return Object.assign(variables, settingsAsVariables(settings));
}

/** For what goes to a model. */
export function withoutSecrets(places: Places): Places {
  return { ...places, settings: new Map([...places.settings].filter(([{ sensitive }]) => !sensitive)) };
}

export function maskSecrets(text: string, { settings }: Places): string {
  const secrets = [...settings].flatMap(([{ sensitive }, value]) => (sensitive && value !== "" ? String(value) : []));
  return secrets.reduce(
    (masked, secret) => masked.replaceAll(secret, "***").replaceAll(encodeURIComponent(secret), "***"),
    text,
  );
}

export function makeDataFolder({ data }: Places): void {
  try {
    if (!existsSync(data)) mkdirSync(data, { recursive: true, mode: 0o700 });
  } catch {
    // Most programs never write there, and one that does will say so itself.
  }
}

/** For text that no shell will read. */
export function expandVariables(text: string, places: Places): string {
  const variables = variablesOf(places);
  return withOptions(text).replaceAll(
    new RegExp(REFERENCE, "g"),
    (written, name: string) => variables[name] ?? (name.startsWith(OPTION) ? "" : written),
  );
}

/** For a shell command. */
export function placeVariables(command: string, places: Places): string {
  // A setting is never pasted in, since anyone on the machine can read a command line.
  const variables = variablesOf({ ...places, settings: new Map() });
  const pasted = withOptions(command).replaceAll(new RegExp(REFERENCE, "g"), (reference, name: string) =>
    isInert(variables[name] ?? "") ? (variables[name] ?? "") : reference,
  );
  return quoteVariables(pasted, (name) => (REFERENCE.test(`\${${name}}`) ? (variables[name] ?? null) : undefined));
}

function withOptions(text: string): string {
  return text.replaceAll(/\$\{user_config\.([\w.-]+)\}/g, (_, key: string) => `\${${OPTION}${asVariable(key)}}`);
}

/** Also fills in `${NAME}` and `${NAME:-default}` from `environment`. The names that nothing fills in go to `missing`. */
export function expandAll(text: string, places: Places, environment: Environment, missing: Set<string>): string {
  const variables = { ...environment, ...variablesOf(places) };
  return withOptions(text).replaceAll(/\$\{(\w+)(?::-([^{}]*))?\}/g, (written, name: string, otherwise?: string) => {
    const value = (Object.hasOwn(variables, name) && variables[name]) || (otherwise ?? variables[name]);
    if (typeof value === "string") return value;
    // An option that is not required may have no value.
    if (name.startsWith(OPTION)) return "";
    missing.add(name);
    return written;
  });
}
