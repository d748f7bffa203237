import { PlugportError } from "../../../format/errors.ts";
import type { Components } from "../../../format/model.ts";
import type { Plugin } from "../../../format/plugin/read-plugin.ts";
import { estimateTokens } from "../../../format/plugin/tokens.ts";
import type { WantedPlugin } from "../../../format/stored.ts";
import { didYouMean } from "../../../format/suggest.ts";
import { compareText, quote } from "../../../format/text.ts";
import type { LockedEntry } from "../state/state.ts";
import { plain, switchReader } from "./switches.ts";

type Switches = WantedPlugin["components"];
type Member = { name: string } | { event: string };

const KINDS = {
  skills: "skill",
  commands: "command",
  agents: "agent",
  outputStyles: "style",
  rules: "rule",
  tools: "tool",
  providers: "provider",
  hooks: "hook",
  mcpServers: "mcp",
  lspServers: "lsp",
} satisfies Record<keyof Components, string>;

/** Each as `kind:name`. Hooks have no names, so they go by their event. */
export function componentNames(components: Components): string[] {
  const lists: Record<string, Member[]> = { ...components };
  return [
    ...new Set(
      Object.entries(KINDS).flatMap(([list, kind]) => (lists[list] ?? []).map((member) => nameOf(kind, member))),
    ),
  ];
}

/** The plugin without the components that are switched off. */
export function switchedOn(plugin: Plugin, switches: Switches): Plugin {
  if (!switches) return plugin;
  const isOn = switchReader(switches);
  function sift<Lists extends object>(lists: Lists): Lists {
    const kept = Object.entries(KINDS).flatMap(([list, kind]) => {
      const members: unknown = Reflect.get(lists, list);
      return Array.isArray(members) ? [[list, members.filter((member: Member) => isOn(nameOf(kind, member)))]] : [];
    });
    return { ...lists, ...Object.fromEntries(kept) };
  }
  const parts = { ...sift(plugin), prompts: sift(plugin.prompts), components: sift(plugin.components) };
  return { ...parts, tokens: estimateTokens(plugin.name, parts) };
}

/** Applies the changes in order. `kind:*` starts that kind afresh. */
export function withSwitches(
  entry: LockedEntry,
  components: Components,
  changes: Record<string, boolean>,
): LockedEntry {
  if (Object.keys(changes).length === 0) return entry;
  const names = componentNames(components);
  let switches = Object.entries(entry.wanted.components ?? {});
  for (const [typed, isOn] of Object.entries(changes)) {
    const name = findComponent(entry.id, [...names, ...switches.map(([each]) => each)], typed);
    const isCovered = (each: string): boolean =>
      name.endsWith(":*") ? plain(each).startsWith(name.slice(0, -1)) : plain(each) === plain(name);
    switches = switches.filter(([each]) => !isCovered(each));
    if (switchReader(Object.fromEntries(switches))(name) !== isOn) switches.push([name, isOn]);
  }
  const sorted = Object.fromEntries(switches.toSorted(([a], [b]) => compareText(a, b)));
  return { ...entry, wanted: { ...entry.wanted, components: switches.length > 0 ? sorted : undefined } };
}

export function findComponent(id: string, names: string[], typed: string): string {
  const key = plain(typed);
  const all = [...names, ...Object.values(KINDS).map((kind) => `${kind}:*`)];
  const whole = all.find((name) => plain(name) === key);
  const [only, ...others] = whole ? [whole] : new Set(names.filter((name) => plain(name).replace(/^\w+:/, "") === key));
  if (only && others.length === 0) return only;
  if (only)
    throw new PlugportError(
      "ambiguous-component",
      `${id} has several components named ${quote(typed)}.`,
      `Name one of them: ${[only, ...others].join(", ")}.`,
    );
  const guesses = key.includes(":") ? names : names.map((name) => name.replace(/^\w+:/, ""));
  throw new PlugportError(
    "unknown-component",
    `${id} has no component ${quote(typed)}.`,
    didYouMean(typed, guesses, `See \`plugport show ${id}\`.`),
  );
}

function nameOf(kind: string, member: Member): string {
  return `${kind}:${"event" in member ? member.event : member.name}`;
}
