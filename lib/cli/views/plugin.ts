import { CAPABILITY_WORDING, groupCapabilities, RUNS_NOTHING } from "../../format/capability-wording.ts";
import type { Capability } from "../../format/model.ts";
import { plural } from "../../format/text.ts";
import type { InstalledPlugin } from "../../host/index.ts";
import { installCommand } from "../../host/install/find-plugin.ts";
import { bold, dim, styled, type Line, type Part } from "../terminal.ts";

/** These run only if something listed above them, or the agent, calls them. `show` lists every one. */
const PASSIVE_SHOWN = 8;

export function titleOf({ id, version }: InstalledPlugin): Part {
  return bold(`${id}@${version}`);
}

export function stateOf({ enabled, approved, present }: InstalledPlugin): Part {
  if (!present) return styled("yellow", `${enabled ? "enabled" : "disabled"}, but not on this machine`);
  if (!enabled) return dim("disabled");
  return approved ? styled("green", "enabled") : styled("yellow", "waiting for your approval");
}

/** How to fetch what the lockfile names and the store lacks. */
export function missingView(plugins: InstalledPlugin[]): Line[] {
  const commands = plugins.filter(({ present }) => !present).map((plugin) => `  ${installCommand(plugin)}`);
  return commands.length > 0 ? ["", "To fetch what is locked:", ...commands] : [];
}

export function capabilitiesView(capabilities: Capability[], everything = false): Line[] {
  if (capabilities.length === 0) return [dim(`  ${RUNS_NOTHING}`)];
  return groupCapabilities(capabilities).flatMap(({ kind, items }) => {
    const { one, many, when } = CAPABILITY_WORDING[kind];
    const shown = everything || kind !== "script" ? items : items.slice(0, PASSIVE_SHOWN);
    return [
      [`  ${plural(items.length, one, many)} `, dim(`(${when})`)],
      ...shown.flatMap(capabilityView),
      ...(shown.length < items.length
        ? [dim(`    and ${items.length - shown.length} more, which \`plugport show\` lists`)]
        : []),
    ];
  });
}

function capabilityView({ detail, file, label }: Capability): Line[] {
  if (detail === file) return [`    ${file}`];
  return [
    ["    ", label ? `${label} ` : "", dim(`in ${file}`)],
    ...detail.split("\n").map((line) => ["      ", dim("│ "), styled("cyan", line)]),
  ];
}
