import { PlugportError } from "../../format/errors.ts";
import { nameKey, splitId } from "../../format/identity.ts";
import type { LockedPlugin } from "../../format/stored.ts";
import { quote, shellWord } from "../../format/text.ts";
import type { ProjectPlugin, State } from "./state.ts";

export type LockedProjectPlugin = ProjectPlugin & { locked: LockedPlugin };

/** By whole id, then whole name, then a prefix of either. The first two may end in the installed version. */
export function findPlugin({ plugins }: State, typed: string): ProjectPlugin {
  const key = nameKey(typed);
  const isKey = (text: string, id: string): boolean =>
    key === text || key === nameKey(`${text}@${plugins.get(id)?.locked?.version}`);
  const tests: ((id: string, name: string) => boolean)[] = [
    (id, name) => isKey(id, id) || isKey(`${name}@${splitId(id).marketplace}`, id),
    (id, name) => isKey(name, id),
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
  return `Run \`${installCommand({ id, ...(locked ?? wanted) })}\`.`;
}

export function installCommand({ id, version, registry }: { id: string; version?: string; registry: string }): string {
  return `plugport install ${shellWord(version ? `${id}@${version}` : id)} --registry ${shellWord(registry)}`;
}
