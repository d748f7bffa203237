// The packages that local Kodine plugins import, by the package.json of their configuration folder.
import { existsSync, lstatSync, mkdirSync, readlinkSync, symlinkSync, unlinkSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { sha256 } from "../../../format/digest.ts";
import type { JsonNode } from "../../../format/json/json-node.ts";
import type { KodineLock } from "../../../format/stored.ts";
import { readJson } from "../disk.ts";
import type { Session } from "../fetch/session.ts";
import { isPackageName, needsIn, type Needs } from "../packages/needs.ts";
import { placePackages } from "../packages/place-packages.ts";
import { isSame } from "../state/is-same.ts";
import { linkedPath } from "../state/paths.ts";
import type { State } from "../state/state.ts";
import { inStore, PACKAGES, packagesKey } from "../store/layout.ts";
import { kodinePlaces } from "./places.ts";
import { readUserJson } from "./user-files.ts";

export interface Imports {
  folder: string;
  manifest: JsonNode;
  /** Null when there are none, or when the folder has a node_modules of its own that holds them. */
  needs: Needs | null;
  /** The lockfile's record, if it is of these needs. */
  pin: KodineLock["imports"];
}

export function importsOf(project: string, { scope, kodine }: State): Imports {
  const { folder } = kodinePlaces(project, scope);
  const manifest = readUserJson(join(folder, "package.json"));
  const needs = needsIn(manifest, readJson(join(folder, "package-lock.json")));
  const names = Object.keys(needs?.dependencies ?? {});
  const isOwn = !kodine.imports && names.every((name) => existsSync(join(folder, "node_modules", name)));
  const pin = needs && isSame(kodine.imports?.ranges, rangesOf(needs)) ? kodine.imports : undefined;
  return { folder, manifest, needs: isOwn ? null : needs, pin };
}

export function areStored(home: string, { needs, pin }: Imports): boolean {
  return !needs || (pin !== undefined && existsSync(inStore(home, PACKAGES, packagesKey(pin.packages))));
}

export async function provideImports(
  session: Session,
  { folder, needs, pin }: Imports,
  earlier: KodineLock["imports"],
): Promise<KodineLock["imports"]> {
  if (!needs) return undefined;
  const { installPackages, lockPackages } = await import("../packages/provide-packages.ts");
  const [shown, ranges] = [join(folder, "package.json"), rangesOf(needs)];
  const subject = `sha256:${sha256(JSON.stringify([ranges, needs.ownLock.value]))}`;
  const packages = pin?.packages ?? (await lockPackages(session, shown, subject, needs, earlier?.packages));
  await installPackages(session, shown, needs, packages);
  return { ranges, packages };
}

export function placeImports(home: string, { folder, manifest }: Imports, pin: KodineLock["imports"]): void {
  if (pin) placePackages(home, folder, pin.packages);
  for (const [name, { text }] of manifest.get("dependencies").entries()) {
    const [, target] = /^(?:file|link):(.+)$/.exec(text ?? "") ?? [];
    const path = join(folder, "node_modules", name);
    if (!target || !isPackageName(name)) continue;
    const [link, present] = [
      relative(dirname(path), linkedPath(folder, target)),
      lstatSync(path, { throwIfNoEntry: false }),
    ];
    if (present && (!present.isSymbolicLink() || readlinkSync(path) === link)) continue;
    if (present) unlinkSync(path);
    mkdirSync(dirname(path), { recursive: true });
    symlinkSync(link, path);
  }
}

function rangesOf({ dependencies, optionalDependencies }: Needs): Record<string, string> {
  return { ...dependencies, ...optionalDependencies };
}
