import { PlugportError } from "../../format/errors.ts";
import { nameKey, splitId } from "../../format/identity.ts";
import type { LockedPlugin } from "../../format/stored.ts";
import { quote, shellWord } from "../../format/text.ts";
import type { ProjectPlugin, State } from "./state.ts";

export type LockedProjectPlugin = ProjectPlugin & { locked: LockedPlugin };

/** By whole id, then whole name, then a prefix of either. */
export function findPlugin({ plugins }: State, typed: string): ProjectPlugin {
  const key = nameKey(typed);
  const tests: ((id: string, name: string) => boolean)[] = [
    (id, name) => key === id || key === `${name}@${splitId(id).marketplace}`,
    (_, name) => key === name,
    (id, name) => key !== "" && (id.startsWith(key) || name.startsWith(key)),
  ];
  for (const test of tests) {
    const [first, ...others] = [...plugins].filter(([id]) => test(id, splitId(id).name)).map(([, plugin]) => plugin);
    if (!first) continue;
    if (others.length === 0) return first;
    const ids = [first, ...others].map(({ id }) => id).join(", ");
    throw new PlugportError(
      "ambiguous-plugin",
      `${quote(typed)} matches several installed plugins.`,
      `Name one of them: ${ids}.`,
    );
  }
  throw new PlugportError("not-installed", `${quote(typed)} is not installed in this project.`, "See `plugport list`.");
}

export function requireLocked(plugin: ProjectPlugin): LockedProjectPlugin {
  const { id, locked } = plugin;
  if (locked) return { ...plugin, locked };
  throw new PlugportError("not-locked", `${id} is in plugport.json but not in plugport.lock.`, installHint(plugin));
}

export function installHint({ id, wanted, locked }: ProjectPlugin): string {
  const version = locked?.version ?? wanted.version;
  return `Run \`plugport install ${shellWord(version ? `${id}@${version}` : id)} --registry ${shellWord((locked ?? wanted).registry)}\`.`;
}
