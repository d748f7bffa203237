import { groupBy } from "../../format/group-by.ts";
import { grouped } from "../../format/text.ts";
import type { PluginDetails, SettingState } from "../../host/index.ts";
import { dim, styled, table, type Line, type Part } from "../terminal.ts";

const PLACES = {
  environment: "from the environment",
  secrets: "kept out of the project",
  file: "in plugport.json",
  default: "the default",
};
const KINDS: Record<string, string> = { mcp: "MCP servers", lsp: "Language servers" };

export function switchesView({ switches, tokens }: PluginDetails): Line[] {
  const byKind = groupBy(Object.entries(switches), ([name]) => name.split(":")[0] ?? "");
  const rows = Array.from(byKind, ([kind, members]) => [
    dim(KINDS[kind] ?? `${kind.charAt(0).toUpperCase()}${kind.slice(1)}s`),
    members.map(([name, isOn]) => name.slice(kind.length + 1) + (isOn ? "" : " (off)")).join(", "),
  ]);
  return table([...rows, [dim("Tokens"), `about ${grouped(tokens)} in every prompt`]]);
}

export function settingsView({ settings }: PluginDetails): Line[] {
  return table(
    settings.map((setting) => [
      `  ${setting.key}`,
      valueOf(setting),
      dim(setting.from ? PLACES[setting.from] : `or ${setting.variable}`),
      setting.fault
        ? styled("red", `This value is wrong. ${setting.fault}`)
        : dim(setting.description || (setting.title === setting.key ? "" : setting.title)),
    ]),
  );
}

function valueOf({ value, from, required }: SettingState): Part {
  if (from === null) return required ? styled("yellow", "needed") : dim("not set");
  return value === null ? "(secret)" : String(value);
}
