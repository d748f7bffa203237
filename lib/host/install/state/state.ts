import { PlugportError } from "../../../format/errors.ts";
import { nameKey } from "../../../format/identity.ts";
import type { JsonObject } from "../../../format/model.ts";
import type { KodineLock, LockedPlugin, Personal, Snapshot, WantedPlugin } from "../../../format/stored.ts";
import type { Scope } from "../../types.ts";
import type { Fault } from "./salvage.ts";
import type { ScopeFiles } from "./workspace.ts";

/** One plugin of a scope. Entries are replaced, never edited, so that two states can share them. */
export interface Entry {
  readonly id: string;
  readonly wanted: WantedPlugin;
  /** Null when the project file names it and the lockfile does not. */
  readonly locked: LockedPlugin | null;
  readonly personal: Personal;
}

export type LockedEntry = Entry & { readonly locked: LockedPlugin };

/** By lower-case id. */
export type Entries = Map<string, Entry>;

export interface Damage extends Fault {
  file: "wanted" | "locked" | "personal";
  /** Rewriting the file would undo what a person typed, so only that person can mend it. */
  isTyped: boolean;
}

/** One scope's three files, as one user sees them. */
export interface State {
  scope: Scope;
  files: ScopeFiles;
  /** Null until the user has said. The user's own scope is always trusted. */
  trusted: boolean | null;
  plugins: Entries;
  /** What the user keeps about plugins that the project file does not name now, as on another branch. */
  absent: Map<string, Personal>;
  /** Ids in the lockfile that the project file does not name. */
  strays: string[];
  kodine: KodineLock;
  damage: Damage[];
  /** The project file as it is written, and each file's bytes. */
  projectFile: JsonObject;
  bytes: Record<Damage["file"], Buffer | null>;
}

export function isLocked(entry: Entry | undefined): entry is LockedEntry {
  return Boolean(entry?.locked);
}

export function put(entries: Entries, entry: Entry): void {
  entries.set(nameKey(entry.id), entry);
}

export function snapshotOf({ id, wanted, locked }: LockedEntry, approved?: Snapshot["approved"]): Snapshot {
  return { id, wanted, locked, ...(approved && { approved }) };
}

/** A project that is not trusted must not be able to switch off the user's own guard. */
export function overrides(project: State, id: string): boolean {
  return project.trusted === true && project.plugins.has(nameKey(id));
}

export function requireTrust(state: State): void {
  if (!state.trusted) throw untrusted(state);
}

export function untrusted({ files }: State): PlugportError {
  return new PlugportError(
    "project-untrusted",
    `The project ${files.folder} is not trusted.`,
    "Its plugins would run with your rights. If you agree, run `plugport trust yes` there.",
  );
}

/** Refuses to go on while the project file cannot be read at all. */
export function requireReadable({ damage }: State): void {
  const fault = damage.find(({ isTyped, id }) => isTyped && id === null);
  if (fault) throw new PlugportError(fault.code, fault.message, fault.hint);
}
