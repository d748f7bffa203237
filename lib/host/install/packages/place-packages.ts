import { cpSync, existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { LockedPackages } from "../../../format/stored.ts";
import { namesIn } from "../state/claims.ts";
import { readIfThere } from "../state/commit.ts";
import { inStore, PACKAGES, packagesKey } from "../store/layout.ts";

/** Says that the folder is ours, and which packages it holds. */
const MARK = ".plugport";

/** A linked plugin's code looks for its packages in its own folder. A node_modules that the user made is left alone. */
export function placePackages(home: string, folder: string, packages: LockedPackages): void {
  const [modules, key] = [join(folder, "node_modules"), packagesKey(packages)];
  const mark = readIfThere(join(modules, MARK))?.toString();
  if (mark === key || (mark === undefined && existsSync(modules))) return;
  mkdirSync(modules, { recursive: true });
  writeFileSync(join(modules, MARK), "");
  for (const name of namesIn(modules)) if (name !== MARK) rmSync(join(modules, name), { recursive: true });
  writeFileSync(join(modules, ".gitignore"), "*\n");
  cpSync(inStore(home, PACKAGES, key, "node_modules"), modules, { recursive: true, verbatimSymlinks: true });
  writeFileSync(join(modules, MARK), key);
}
