// The files that the host keeps. Their schemas are in public/schemas.
import type { JsonObject, PinnedRelease, SettingValue, Trust } from "./model.ts";

export interface WantedPlugin {
  registry?: string;
  /** In place of a registry: a path, or a git, npm or embedder's source. */
  source?: string;
  /** Present when the user asked for this version by number. */
  version?: string;
  /** Nobody asked for it, so it goes when the last plugin that needs it does. */
  dependency?: boolean;
  enabled?: boolean;
  settings?: Record<string, SettingValue>;
  /** Switches by `kind:name`, or `kind:*` for the rest of a kind. */
  components?: Record<string, boolean>;
}

/** A system's policy file, or `policy` in plugport.json. */
export interface PolicyFile {
  registries?: string[];
  minimumTrust?: Trust;
  allowed?: string[];
  required?: string[];
  blocked?: string[];
}

/** plugport.json */
export interface ProjectFile {
  plugins?: Record<string, WantedPlugin>;
}

/** By their place under node_modules, as in npm's own lockfile, but with no download address. */
export type LockedPackages = Record<string, JsonObject & { name?: string; version: string; integrity?: string }>;

export interface LockedPlugin extends PinnedRelease {
  registry?: string;
  /** In place of a registry: the source as the project file names it. */
  requested?: string;
  /** It is linked, and the rest of this record is only what its folder held when it was last read. */
  unpinned?: true;
  /** Ids by which other plugins may still need it. */
  renamedFrom?: string[];
  /** The options that have no default and must be given. */
  requiredSettings?: string[];
  /** The options whose values do not belong in the project file. */
  secretSettings?: string[];
  packages?: LockedPackages;
}

/** What a scope's kodine.json and the package.json of its Kodine folder came to. */
export interface KodineLock {
  /** By package name. */
  plugins?: Record<string, LockedPlugin>;
  imports?: { ranges: Record<string, string>; packages: LockedPackages };
}

/** plugport.lock */
export interface Lockfile {
  lockfileVersion: 1;
  plugins: Record<string, LockedPlugin>;
  kodine?: KodineLock;
}

/** A plugin as both files had it at one moment. */
export interface Snapshot {
  id: string;
  wanted: WantedPlugin;
  locked: LockedPlugin;
  /** `on-word` when the user saw only the lockfile's list of capabilities, which the files have yet to bear out. */
  approved?: "seen" | "on-word";
}

/** What one user keeps about one plugin in one scope. */
export interface Personal {
  /** As this user's last command left it. It stands in for a record that is damaged. */
  installed?: Snapshot;
  /** What runs, whatever the lockfile has come to say. */
  approval?: Snapshot;
  /** What a rollback returns to: the plugin, then the dependencies that it had. */
  previous?: Snapshot[];
  /** They are given only to a plugin from where they were meant for. */
  secrets?: { origin: string; values: Record<string, SettingValue> };
  /** The path that this user linked, and the release that the lockfile had when they last agreed to it. */
  developing?: { source: string; release: string };
  /** Its registry no longer listed it when last asked. */
  unlisted?: true;
}

/** In the user's Plugport home, one for each project. `trusted` is null until the user has said. */
export interface PersonalFile {
  personalVersion: 1;
  folder: string;
  trusted: boolean | null;
  plugins: Record<string, Personal>;
}
