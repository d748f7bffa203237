import { existsSync, lstatSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { hexOf } from "../../../format/digest.ts";
import { errorCode, PlugportError } from "../../../format/errors.ts";
import type { Snapshot } from "../../../format/stored.ts";
import type { GcResult } from "../../types.ts";
import { namesIn, readIfThere, readJson } from "../disk.ts";
import { claimName, withLock } from "../state/claims.ts";
import { readLockedState, salvagePersonal } from "../state/read-state.ts";
import type { State } from "../state/state.ts";
import { filesOf, personalFolder, type Workspace } from "../state/workspace.ts";
import { inStore, LEASES, PACKAGES, packagesKey, slotOf, NOTES } from "../store/layout.ts";
import { heldBy, leasesIn } from "../store/lease.ts";
import { pluginsIn } from "../store/store.ts";

/** Under the lock, things are only renamed, which takes no time and no space. */
export async function collectGarbage(workspace: Workspace, { dryRun = false }): Promise<GcResult> {
  const { home } = workspace;
  if (!existsSync(inStore(home))) return { removed: [], bytes: 0 };
  const doomed = await withLock(home, () =>
    unused(workspace).map(({ path, name }) => {
      // Named as a lease of ours, so that a later command clears it if this one dies.
      const bin = dryRun ? path : inStore(home, LEASES, claimName());
      if (!dryRun && !moveToBin(path, bin)) return [];
      return [{ path, name, bin }];
    }),
  );
  const removed = doomed.flat().map(({ path, name, bin }) => {
    const bytes = sizeOf(bin);
    if (!dryRun) rmSync(bin, { recursive: true, force: true });
    return { path, name, bytes };
  });
  if (!dryRun) dropNotes(home);
  return { removed, bytes: removed.reduce((sum, { bytes }) => sum + bytes, 0) };
}

function unused(workspace: Workspace): { path: string; name: string }[] {
  const { home } = workspace;
  const states = knownStates(workspace);
  const leases = leasesIn(home);
  // A lockfile that cannot be read may still name what its project needs.
  const named = states.flatMap(
    ({ bytes, damage }) => (damage.length > 0 && bytes.locked?.toString().match(/(?<=sha256:)[0-9a-f]{64}/g)) || [],
  );
  const held = new Set([...leases.running.flatMap(heldBy), ...named]);
  const locks = [
    ...states.flatMap(snapshotsOf).map(({ locked }) => locked),
    ...states.flatMap(({ kodine }) => Object.values(kodine.plugins ?? {})),
  ];
  const slots = new Set(locks.map(slotOf));

  const all = namesIn(inStore(home)).filter((name) => /^[0-9a-f]{64}(\+[0-9a-f]+)?$/.test(name));
  const isUsed = (slot: string): boolean => slots.has(slot) || held.has(slot.split("+")[0] ?? "");
  const packages = new Set([
    ...held,
    ...states.flatMap(({ kodine: { imports } }) => (imports ? packagesKey(imports.packages) : [])),
    ...locks.flatMap((locked) => (locked.packages ? packagesKey(locked.packages) : [])),
    ...all.filter(isUsed).flatMap((slot) => slot.split("+").slice(1)),
  ]);
  return [
    ...all
      .filter((slot) => !isUsed(slot))
      .map((slot) => ({ path: inStore(home, slot), name: pluginsIn(inStore(home, slot)).join(", ") })),
    ...namesIn(inStore(home, PACKAGES))
      .filter((key) => !packages.has(key))
      .map((key) => ({ path: inStore(home, PACKAGES, key), name: "npm packages" })),
    ...leases.lapsed.map((path) => ({ path, name: "left by a process that has ended" })),
  ];
}

/** The user's scope, this project, and every other that a command has changed or synced and that is still there. */
function knownStates(workspace: Workspace): State[] {
  const folder = personalFolder(workspace.home);
  const projects = namesIn(folder)
    .filter((name) => /^\w+\.json$/.test(name))
    .map((name) => {
      const path = join(folder, name);
      const project = salvagePersonal(path, readIfThere(path)).file.folder;
      if (project || path === filesOf(workspace, "project").personal) return project;
      throw new PlugportError(
        "damaged-state",
        `${path} is damaged, so it is not known what its project uses, and nothing was removed.`,
        "Run `plugport sync` in that project, or delete the file.",
      );
    });
  const present = [...new Set([workspace.project, ...projects])].filter((project) => existsSync(project));
  return [
    readLockedState(workspace, "user"),
    ...present.map((project) => readLockedState({ ...workspace, project }, "project")),
  ];
}

function snapshotsOf({ plugins }: State): Pick<Snapshot, "locked">[] {
  return [...plugins.values()].flatMap(({ locked, personal: { installed, approval, previous = [] } }) =>
    [locked && { locked }, installed, approval, ...previous].flatMap((snapshot) => snapshot ?? []),
  );
}

function moveToBin(path: string, bin: string): boolean {
  try {
    mkdirSync(dirname(bin), { recursive: true });
    renameSync(path, bin);
    return true;
  } catch (error) {
    // Any command may clear a lapsed lease.
    if (errorCode(error) === "ENOENT") return false;
    throw error;
  }
}

function dropNotes(home: string): void {
  const releases = new Set(namesIn(inStore(home)).map((slot) => slot.split("+")[0]));
  for (const name of namesIn(inStore(home, NOTES))) {
    const note = inStore(home, NOTES, name);
    if (!releases.has(hexOf(readJson(note).get("release").text ?? ""))) rmSync(note, { force: true });
  }
}

function sizeOf(path: string): number {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  return stats?.isDirectory()
    ? namesIn(path).reduce((sum, name) => sum + sizeOf(join(path, name)), 0)
    : (stats?.size ?? 0);
}
