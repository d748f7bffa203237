// The npm packages that a kodine.json names, and their records in the lockfile.
import { existsSync } from "node:fs";
import { nameOf } from "../../../format/identity.ts";
import type { LockedPlugin } from "../../../format/stored.ts";
import type { State } from "../state/state.ts";
import { hasPackagesBeside, pluginFolder } from "../store/layout.ts";
import type { Discovered } from "./discovered.ts";

export function requestOf({ id, place }: Discovered): string {
  return `npm:${id}@${place}`;
}

/** Only a record of that very package counts, so that an edited lockfile cannot put another in its place. */
export function pinOf({ kodine: { plugins = {} } }: State, found: Discovered): LockedPlugin | null {
  const pin = Object.hasOwn(plugins, found.id) ? plugins[found.id] : undefined;
  const version = /^\d+\.\d+\.\d+\S*$/.test(found.place) ? found.place : pin?.source?.split("@").at(-1);
  const isOwn = pin?.source === `npm:${found.id}@${version}` && /^[\w.+-]+$/.test(version ?? "");
  return pin && isOwn && pin.requested === requestOf(found) && pin.format === "kodine" ? pin : null;
}

/** What the store files it under. */
export function storeIdOf({ id }: Discovered): string {
  return `direct/${nameOf(id)}`;
}

export function isStored(home: string, found: Discovered, pin: LockedPlugin): boolean {
  const folder = pluginFolder(home, storeIdOf(found), pin);
  return existsSync(folder) && hasPackagesBeside(folder, pin);
}
