import { quote } from "../../../format/text.ts";
import { exactVersion } from "../../../format/version.ts";
import { isPath } from "./paths.ts";
import type { Entry, State } from "./state.ts";

/** How the lockfile fails to give what the project file asks of this plugin, or null if the two agree. */
export function driftOf({ id, wanted, locked }: Entry): string | null {
  if (!locked) return `${id} is not in plugport.lock`;
  const [registry, source, version] = [wanted.registry, wanted.source, wanted.version].map((text) => text?.trim());
  const differ = (what: string, asked: unknown, got: unknown): string =>
    `${id} has the ${what} ${quote(asked)} in plugport.json, but ${quote(got)} in plugport.lock`;
  const plain = (url = ""): string => url.toLowerCase().replace(/\/+$/, "");
  if (source !== locked.requested) return differ("source", source, locked.requested);
  if (plain(source ? "" : registry) !== plain(locked.registry)) return differ("registry", registry, locked.registry);
  const link = source && isPath(source) ? source : null;
  if (link !== (locked.unpinned ? locked.source : null)) return differ("link", link, locked.source);
  if (version && !source && exactVersion(version) !== locked.version) return differ("version", version, locked.version);
  return null;
}

export function disagreementsOf({ plugins, strays }: State): string[] {
  return [
    ...[...plugins.values()].flatMap((entry) => driftOf(entry) ?? []),
    ...strays.map((id) => `${id} is in plugport.lock but not in plugport.json`),
  ];
}

/** All that keeps the project file and the lockfile from being used as they are, each with no full stop. */
export function sharedFaultsOf(state: State): string[] {
  const damage = state.damage.flatMap(({ file, message }) => (file === "personal" ? [] : message.replace(/\.$/, "")));
  return [...damage, ...disagreementsOf(state)];
}
