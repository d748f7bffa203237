import projectSchema from "../../../../public/schemas/project.json" with { type: "json" };
import { errorCode, PlugportError } from "../../../format/errors.ts";
import { nameKey, splitId } from "../../../format/identity.ts";
import { validateLockfile, validatePersonalFile, validateProjectFile } from "../../../format/json/validators.js";
import type { Lockfile, PersonalFile, WantedPlugin } from "../../../format/stored.ts";
import type { Scope } from "../../types.ts";
import { readIfThere } from "../disk.ts";
import { withLock } from "./claims.ts";
import { finishCommit, isCommitPending } from "./commit.ts";
import { salvage, sidesOfConflict, type Salvaged } from "./salvage.ts";
import type { Damage, Entries, State } from "./state.ts";
import { filesOf, SCOPES, type ScopeFiles, type Workspace } from "./workspace.ts";

const REPAIR_HINT = "Run `plugport sync`, which rebuilds it and keeps the damaged copy.";
const TRUST_HINT = "Run `plugport trust yes`, which rebuilds it and keeps the damaged copy.";

/** Takes the lock only if it meets a change that is under way or was cut short. */
export async function readState(workspace: Workspace, scope: Scope): Promise<State> {
  const files = filesOf(workspace, scope);
  const bytes = readBytes(files);
  if (!isCommitPending(workspace.home) && haveSameBytes(bytes, readBytes(files))) return stateOf(scope, files, bytes);
  return withLock(workspace.home, () => readLockedState(workspace, scope));
}

/** Strongest first. */
export function readStates(workspace: Workspace, only?: Scope): Promise<State[]> {
  return Promise.all((only ? [only] : SCOPES).map((scope) => readState(workspace, scope)));
}

/** Needs the lock. `known` is given back if its files have not changed. */
export function readLockedState(workspace: Workspace, scope: Scope, known?: State): State {
  finishCommit(workspace.home);
  const files = filesOf(workspace, scope);
  const bytes = readBytes(files);
  return known && haveSameBytes(known.bytes, bytes) ? known : stateOf(scope, files, bytes);
}

export function salvagePersonal(path: string, bytes: Uint8Array | null): Salvaged<PersonalFile> {
  return salvage(path, bytes, validatePersonalFile, { personalVersion: 1, folder: "", trusted: null, plugins: {} });
}

function readBytes({ wanted, locked, personal }: ScopeFiles): State["bytes"] {
  function read(path: string): Buffer | null {
    try {
      return readIfThere(path);
    } catch (error) {
      throw new PlugportError(
        "unreadable-file",
        `${path} cannot be read (${errorCode(error)}).`,
        "Make it a file that you may read, or delete it.",
      );
    }
  }
  return { wanted: read(wanted), locked: read(locked), personal: read(personal) };
}

function haveSameBytes(a: State["bytes"], b: State["bytes"]): boolean {
  const files = ["wanted", "locked", "personal"] as const;
  return files.every((file) => a[file] === b[file] || (b[file] !== null && a[file]?.equals(b[file])));
}

function stateOf(scope: Scope, files: ScopeFiles, bytes: State["bytes"]): State {
  const project = salvage(
    files.wanted,
    bytes.wanted,
    validateProjectFile,
    {},
    Object.keys(projectSchema.$defs.plugin.properties),
  );
  const lock = salvageLock(files.locked, bytes.locked);
  const own = salvagePersonal(files.personal, bytes.personal);
  const locks = byKey(lock.file.plugins);
  const absent = new Map(Array.from(byKey(own.file.plugins), ([key, { record }]) => [key, record]));

  // What is damaged is taken from the user's own record of it, or else from the other file.
  const lastKnown = (key: string): WantedPlugin | undefined => {
    const locked = locks.get(key)?.record;
    return absent.get(key)?.installed?.wanted ?? (locked && { registry: locked.registry, source: locked.requested });
  };
  const wishes = byKey(project.file.plugins ?? {});
  const lastInstalled = [...absent.values()].flatMap(({ installed }) => installed?.id ?? []);
  const known = lock.faults.length > 0 || locks.size === 0 ? lastInstalled : Array.from(locks.values(), ({ id }) => id);
  for (const id of project.faults.flatMap((fault) => fault.id ?? known)) {
    const record = lastKnown(nameKey(id));
    if (record && !wishes.has(nameKey(id))) wishes.set(nameKey(id), { id, record });
  }

  const plugins: Entries = new Map();
  for (const [key, { id, record: wanted }] of wishes) {
    // A rename that came by a pull takes the user's approval, secrets and rollback along.
    const isFormer = (former: string): boolean =>
      !wishes.has(former) &&
      splitId(former).marketplace === splitId(key).marketplace &&
      absent.get(former)?.installed?.wanted.registry === wanted.registry;
    const ownKey = (absent.has(key) ? key : locks.get(key)?.record.renamedFrom?.find(isFormer)) ?? key;
    const personal = absent.get(ownKey) ?? {};
    const locked = locks.get(key)?.record ?? (lock.faults.length > 0 ? personal.installed?.locked : null) ?? null;
    plugins.set(key, { id: locks.get(key)?.id ?? id, wanted, locked, personal });
    absent.delete(ownKey);
  }

  const isTyped = !project.isBlank;
  const damage: Damage[] = [
    ...project.faults.map((fault): Damage => {
      const orElse = fault.id === null ? " If it is beyond mending, delete what it holds and run `plugport sync`." : "";
      return { ...fault, file: "wanted", isTyped, hint: isTyped ? fault.hint + orElse : REPAIR_HINT };
    }),
    ...lock.faults.map((fault): Damage => ({ ...fault, file: "locked", isTyped: false, hint: REPAIR_HINT })),
    ...own.faults.map((fault): Damage => ({
      ...fault,
      file: "personal",
      isTyped: false,
      hint: scope === "user" ? REPAIR_HINT : TRUST_HINT,
    })),
  ];
  const strays = [...locks].flatMap(([key, { id }]) => (plugins.has(key) ? [] : id));
  const trusted = scope === "user" || own.file.trusted;
  const { kodine = {} } = lock.file;
  return { scope, files, trusted, plugins, absent, strays, kodine, damage, projectFile: project.raw, bytes };
}

/** After a merge conflict, it holds the records of both sides, and theirs where both have one. */
function salvageLock(path: string, bytes: Uint8Array | null): Salvaged<Lockfile> {
  const read = (content: Uint8Array | null): Salvaged<Lockfile> =>
    salvage(path, content, validateLockfile, { lockfileVersion: 1, plugins: {} });
  const lock = read(bytes);
  const sides = bytes && lock.faults.length > 0 ? sidesOfConflict(bytes) : [];
  const [ours, theirs] = sides.map((side) => read(side).file);
  if (!ours || !theirs) return lock;
  const kodine = { ...ours.kodine, ...theirs.kodine, plugins: { ...ours.kodine?.plugins, ...theirs.kodine?.plugins } };
  return { ...lock, file: { ...lock.file, plugins: { ...ours.plugins, ...theirs.plugins }, kodine } };
}

function byKey<T>(records: Record<string, T>): Map<string, { id: string; record: T }> {
  return new Map(Object.entries(records).map(([id, record]) => [nameKey(id), { id, record }]));
}
