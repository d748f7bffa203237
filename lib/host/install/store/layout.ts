import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import canonicalize from "canonicalize";
import { hexOf, sha256 } from "../../../format/digest.ts";
import { splitId } from "../../../format/identity.ts";
import type { LockedPackages, LockedPlugin } from "../../../format/stored.ts";

export type Slotted = Pick<LockedPlugin, "release" | "packages">;

/** Each set of npm packages, under its key. */
export const PACKAGES = ".packages";
export const NODE_MODULES = "node_modules";
export const NOTES = ".notes";
/** A folder for each running process: what it uses, and what it is writing. */
export const LEASES = ".leases";

export function inStore(home: string, ...names: string[]): string {
  return join(home, "store", ...names);
}

export function packagesKey(packages: LockedPackages): string {
  return sha256(canonicalize(packages) ?? "").slice(0, 32);
}

/** Code finds its packages beside it, so a release that two projects lock with different ones is there twice. */
export function slotOf({ release, packages }: Slotted): string {
  return packages ? `${hexOf(release)}+${packagesKey(packages)}` : hexOf(release);
}

/** The last folder is the plugin's name, because some hooks import their own code by it. */
export function pluginFolder(home: string, id: string, slotted: Slotted): string {
  return inStore(home, slotOf(slotted), splitId(id).name);
}

export function hasPackagesBeside(folder: string, { packages }: Slotted): boolean {
  return !packages || existsSync(join(dirname(folder), NODE_MODULES));
}
