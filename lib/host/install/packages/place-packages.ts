import { lstatSync, mkdirSync, readlinkSync, symlinkSync, unlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { LockedPackages } from "../../../format/stored.ts";
import { namesIn } from "../disk.ts";
import { inStore, PACKAGES, packagesKey } from "../store/layout.ts";

/**
 * A linked plugin's code looks for its packages in its own folder, so that gets a link into the store for each. Only
 * such links are ever removed, and a node_modules that has none of them is somebody else's.
 */
export function placePackages(home: string, folder: string, packages: LockedPackages): void {
  const modules = join(folder, "node_modules");
  const stored = inStore(home, PACKAGES, packagesKey(packages), "node_modules");
  const found = lstatSync(modules, { throwIfNoEntry: false });
  if (found && !found.isDirectory()) return;
  if (!found) {
    mkdirSync(modules);
    writeFileSync(join(modules, ".gitignore"), "*\n", { flag: "wx" });
  }
  const targetOf = (name: string): string =>
    lstatSync(join(modules, name)).isSymbolicLink() ? readlinkSync(join(modules, name)) : "";
  const targets = new Map(namesIn(modules).map((name) => [name, targetOf(name)]));
  const ours = [...targets].filter(([, target]) => target.startsWith(`${inStore(home, PACKAGES)}/`));
  if (ours.length === 0 && [...targets.keys()].some((name) => name !== ".gitignore")) return;

  for (const [name, target] of ours)
    if (target !== join(stored, name) && targets.delete(name)) unlinkSync(join(modules, name));
  for (const name of namesIn(stored))
    if (!targets.has(name) && name !== ".package-lock.json") symlinkSync(join(stored, name), join(modules, name));
}
