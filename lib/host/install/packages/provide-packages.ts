import { mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import lockSchema from "../../../../public/schemas/lockfile.json" with { type: "json" };
import { sha256, type FileRecord } from "../../../format/digest.ts";
import { PlugportError } from "../../../format/errors.ts";
import type { JsonNode } from "../../../format/json/json-node.ts";
import { validateLockedPackages } from "../../../format/json/validators.js";
import { SUPPLIED_BY_HOST } from "../../../format/plugin/packages.ts";
import type { LockedPackages } from "../../../format/stored.ts";
import { compareText } from "../../../format/text.ts";
import { moveIn, namesIn, readIfThere, readJson } from "../disk.ts";
import type { Session } from "../fetch/session.ts";
import { damagedFiles, writeFileList } from "../store/file-list.ts";
import { inStore, PACKAGES, packagesKey } from "../store/layout.ts";
import { readNote, writeNote } from "../store/notes.ts";
import type { Needs } from "./needs.ts";
import { runNpm } from "./run-npm.ts";

const FIELDS = Object.keys(lockSchema.$defs.packages.additionalProperties.properties);

/** Exact versions: its publisher's, else the earlier ones that still fit, else the newest. */
export async function lockPackages(
  session: Session,
  id: string,
  release: string,
  needs: Needs,
  earlier: LockedPackages = {},
): Promise<LockedPackages> {
  // Only what npm resolved is taken again. A set that is in the store may come from any stranger's lockfile.
  const names = Object.keys({ ...needs.dependencies, ...needs.optionalDependencies });
  const scopes = new Map(names.map((name) => [name.startsWith("@") ? name.split("/")[0] : "", name]));
  const registries = await Promise.all(
    Array.from(scopes.values(), (name) =>
      session.npmRegistryOf({ kind: "npm", name, ref: null, folder: "", registry: null }),
    ),
  );
  const subject = [release, registries, session.npmrc && readIfThere(session.npmrc)?.toString(), earlier];
  const known = readNote(session.home, subject).get("packages").value;
  if (validateLockedPackages(known)) return known;

  const own = Object.entries(entriesOf(needs.ownLock)).filter(([path, entry]) =>
    validateLockedPackages({ [path]: entry }),
  );
  const seed = own.length > 0 ? Object.fromEntries(own) : earlier;
  const folder = await runNpm(session, id, needs, seed, ["install", "--package-lock-only"]);
  const resolved = readJson(join(folder, "package-lock.json")).get("packages");
  const packages = entriesOf(resolved);
  const odd = Object.keys(packages).find(
    (path) => resolved.get(path).get("resolved").exists || !validateLockedPackages({ [path]: packages[path] }),
  );
  if (odd === undefined && validateLockedPackages(packages)) {
    writeNote(session.home, session.lease, subject, { release, packages });
    return packages;
  }
  throw new PlugportError(
    "package-not-lockable",
    `${id} needs ${odd}, which does not come from an npm registry with an integrity hash.`,
    "Ask its publisher to depend on published packages only.",
  );
}

/** Makes the store hold these packages whole. True if it had to install them. */
export async function installPackages(
  session: Session,
  id: string,
  needs: Needs,
  packages: LockedPackages,
): Promise<boolean> {
  const { home, lease } = session;
  const key = packagesKey(packages);
  const target = inStore(home, PACKAGES, key);
  await lease.hold([key]);
  const isWhole = (): boolean => damagedFiles(target, target).length === 0;
  if (isWhole()) return false;

  const folder = await runNpm(session, id, needs, packages, ["ci"]);
  const modules = join(folder, "node_modules");
  for (const name of namesIn(folder)) if (name !== "node_modules") rmSync(join(folder, name), { recursive: true });
  for (const name of SUPPLIED_BY_HOST) rmSync(join(modules, name), { force: true });
  writeFileList(folder, recordsIn(folder));
  mkdirSync(inStore(home, PACKAGES), { recursive: true });
  moveIn(folder, target, isWhole, () => lease.stagingPath());
  return true;
}

function entriesOf(packages: JsonNode): Record<string, unknown> {
  const isOurs = (path: string): boolean => SUPPLIED_BY_HOST.has(path.split("node_modules/").at(-1) ?? "");
  const entries = packages.entries().filter(([path]) => path.startsWith("node_modules/") && !isOurs(path));
  return Object.fromEntries(
    entries
      .toSorted(([a], [b]) => compareText(a, b))
      .map(([path, entry]) => [
        path,
        Object.fromEntries(
          FIELDS.filter((field) => entry.get(field).exists).map((field) => [field, entry.get(field).value]),
        ),
      ]),
  );
}

function recordsIn(folder: string): FileRecord[] {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => {
      const path = join(parentPath, name);
      return {
        path: relative(folder, path),
        hash: sha256(readFileSync(path)),
        executable: (statSync(path).mode & 0o100) !== 0,
      };
    });
}
