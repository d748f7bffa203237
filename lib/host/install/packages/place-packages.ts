import { lstatSync, mkdirSync, readlinkSync, symlinkSync, unlinkSync, writeFileSync, type Stats } from "node:fs";
import { dirname, join } from "node:path";
import type { LockedPackages } from "../../../format/stored.ts";
import { namesIn } from "../disk.ts";
import { inStore, PACKAGES, packagesKey } from "../store/layout.ts";

/** Into any store, since a home can be moved or spelt another way. */
const OURS = /\/store\/\.packages\/[0-9a-f]{32}\/node_modules\//;

/**
 * A linked plugin's code looks for its packages in its own folder, so that gets a link into the store for each. Only
 * such links are ever removed, and a node_modules that has packages but none of them is somebody else's.
 */
export function placePackages(home: string, folder: string, packages: LockedPackages): void {
  const modules = join(folder, "node_modules");
  const stored = inStore(home, PACKAGES, packagesKey(packages), "node_modules");
  if (!entryAt(modules)) {
    mkdirSync(modules);
    writeFileSync(join(modules, ".gitignore"), "*\n", { flag: "wx" });
  }
  if (!isOwnFolder(modules)) return;
  const present = packagesIn(modules);
  const ours = present.filter((name) => OURS.test(targetOf(join(modules, name))));
  if (ours.length === 0 && present.length > 0) return;

  for (const name of ours) if (targetOf(join(modules, name)) !== join(stored, name)) unlinkSync(join(modules, name));
  for (const name of packagesIn(stored)) {
    const path = join(modules, name);
    if (!entryAt(dirname(path))) mkdirSync(dirname(path));
    if (isOwnFolder(dirname(path)) && !entryAt(path)) symlinkSync(join(stored, name), path);
  }
}

function packagesIn(modules: string): string[] {
  return namesIn(modules)
    .filter((name) => !name.startsWith("."))
    .flatMap((name) =>
      name.startsWith("@") && isOwnFolder(join(modules, name))
        ? namesIn(join(modules, name)).map((each) => `${name}/${each}`)
        : name,
    );
}

function entryAt(path: string): Stats | undefined {
  return lstatSync(path, { throwIfNoEntry: false });
}

/** And not a link to one, through which we would write elsewhere. */
function isOwnFolder(path: string): boolean {
  return entryAt(path)?.isDirectory() ?? false;
}

function targetOf(path: string): string {
  return entryAt(path)?.isSymbolicLink() ? readlinkSync(path) : "";
}
