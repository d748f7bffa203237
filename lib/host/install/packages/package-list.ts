import type { LockedPackages } from "../../../format/stored.ts";

/** Each package as `name@version`, with its integrity. */
export function packageList(packages: LockedPackages = {}): { label: string; integrity: string }[] {
  return Object.entries(packages).map(([path, { name, version, integrity = "" }]) => ({
    label: `${name ?? path.split("node_modules/").at(-1)}@${version}`,
    integrity,
  }));
}
