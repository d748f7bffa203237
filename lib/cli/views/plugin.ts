import { CAPABILITY_WORDING, groupCapabilities, RUNS_NOTHING } from "../../format/capability-wording.ts";
import type { Capability } from "../../format/model.ts";
import { plural, shellWord } from "../../format/text.ts";
import type { InstalledPlugin, Scope } from "../../host/index.ts";
import { bold, dim, styled, type Line, type Part } from "../terminal.ts";

/** These run only if something listed above them, or the agent, calls them. `show` lists every one. */
const PASSIVE_SHOWN = 8;

export function titleOf({ id, version }: InstalledPlugin): Part {
  return bold(`${id}@${version}`);
}

export function scopeOf({ scope }: { scope: Scope }): Part {
  return scope === "user" ? dim(" (user scope)") : "";
}

export function stateOf({
  enabled,
  approved,
  approvedVersion,
  present,
  overridden,
  missingSettings,
  foundIn,
  path,
  refused,
}: InstalledPlugin): Part {
  if (overridden) return dim("overridden by the project's");
  if (refused)
    return styled("red", `${refused.code === "release-revoked" ? "revoked" : "refused"}; see \`plugport audit\``);
  if (foundIn && enabled && !present)
    return styled("yellow", path ? "cannot be read; see `plugport doctor`" : "not installed yet");
  if (!present && !foundIn) return styled("yellow", `${enabled ? "enabled" : "disabled"}, but not on this machine`);
  if (!enabled) return dim("disabled");
  if (!approved)
    return styled("yellow", `waiting for your approval${approvedVersion ? `; ${approvedVersion} runs` : ""}`);
  return missingSettings.length > 0 ? styled("yellow", "needs configuration") : styled("green", "enabled");
}

export function notesOf({ scope, unpinned, source, dependency, unlisted, foundIn }: InstalledPlugin): Part {
  const notes = [
    scope === "user" && "user scope",
    foundIn ? `found in ${foundIn}` : unpinned && `unpinned: linked to ${source}`,
    dependency && "dependency",
    unlisted && "no longer listed",
  ];
  return dim(notes.filter(Boolean).join(", "));
}

export function headingOf(verb: string, plugin: InstalledPlugin): Line {
  const state = verb === "Enabled " && plugin.missingSettings.length === 0 ? [] : [" ", stateOf(plugin)];
  return [verb, titleOf(plugin), ...state, "  ", notesOf(plugin)];
}

export function pluginView(verb: string, plugin: InstalledPlugin): Line[] {
  const settings = Object.entries(plugin.sharedSettings).map(([key, value]) => [
    dim("  setting "),
    `${key}: ${JSON.stringify(value)}`,
  ]);
  return [
    headingOf(verb, plugin),
    ...capabilitiesView(plugin.capabilities),
    ...settings,
    ...(plugin.switchedOff.length > 0 ? [[dim("  switched off: "), plugin.switchedOff.join(", ")]] : []),
  ];
}

/** The commands that these plugins are waiting for. */
export function nextStepsView(plugins: InstalledPlugin[], offersEnabling = false, isTrusted = true): Line[] {
  const enabled = plugins.filter((plugin) => plugin.enabled && !plugin.overridden);
  const named = ({ id, scope }: InstalledPlugin): string => id + (scope === "user" ? " --scope user" : "");
  const step = (heading: string, commands: string[]): Line[] =>
    commands.length > 0 ? ["", heading, ...commands.map((command) => `  plugport ${command}`)] : [];
  const isBehind =
    plugins.some(({ present, unpinned, refused }) => !present && !unpinned && !refused) ||
    (isTrusted && enabled.some(({ approved }) => !approved));
  return [
    ...step("To take in what the lockfile names:", isBehind ? ["sync"] : []),
    ...step("Nothing runs until you say so:", [
      ...(isTrusted ? [] : ["trust yes"]),
      ...plugins
        .filter((plugin) => offersEnabling && !plugin.enabled && !plugin.dependency)
        .map((plugin) => `enable ${named(plugin)}`),
    ]),
    ...step(
      "To give the settings that are needed:",
      enabled.flatMap((plugin) => plugin.missingSettings.map((key) => `config ${named(plugin)} ${shellWord(key)}`)),
    ),
  ];
}

export function capabilitiesView(capabilities: Capability[], everything = false): Line[] {
  if (capabilities.length === 0) return [dim(`  ${RUNS_NOTHING}`)];
  return groupCapabilities(capabilities).flatMap(({ kind, items }) => {
    const { one, many, when } = CAPABILITY_WORDING[kind];
    const shown = everything || kind !== "script" ? items : items.slice(0, PASSIVE_SHOWN);
    return [
      [`  ${plural(items.length, one, many)} `, dim(`(${when})`)],
      ...shown.flatMap((capability, at) => {
        // One file lists many packages.
        const continues = kind === "package" && shown[at - 1]?.file === capability.file;
        return capabilityView(capability).slice(continues ? 1 : 0);
      }),
      ...(shown.length < items.length
        ? [dim(`    and ${items.length - shown.length} more, which \`plugport show\` lists`)]
        : []),
    ];
  });
}

export function capabilityView({ detail, file, label }: Capability, lead: Part[] = ["    "]): Line[] {
  if (detail === file) return [[...lead, file]];
  return [
    [...lead, label ? `${label} ` : "", dim(`in ${file}`)],
    ...detail.split("\n").map((line) => ["      ", dim("│ "), styled("cyan", line)]),
  ];
}
