import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { PlugportError } from "../../format/errors.ts";
import { nameKey } from "../../format/identity.ts";
import { validateLockfile, validateProjectFile, validateTrustFile } from "../../format/json/validators.js";
import type { LockedPlugin, ProjectFile, TrustFile, WantedPlugin } from "../../format/stored.ts";
import { compareText } from "../../format/text.ts";
import { readJsonFile, writeJsonFile } from "./json-file.ts";
import { LOCKFILE, PROJECT_FILE, type Workspace } from "./workspace.ts";

export interface ProjectPlugin {
  id: string;
  wanted: WantedPlugin;
  /** Null when the project file names it and the lockfile does not. */
  locked: LockedPlugin | null;
}

export interface State {
  /** By lower-case id. */
  plugins: Map<string, ProjectPlugin>;
  /** This user's approval for each lower-case id, which `isApproved` reads. Null when the project is not trusted. */
  approved: Map<string, string> | null;
}

interface Stored {
  state: State;
  projectFile: ProjectFile;
  lockedPlugins: Record<string, LockedPlugin>;
  trustFile: TrustFile;
}

const TRUST_FILE = "trust.json";
const STALE_LOCK_MS = 5000;

export async function readState(workspace: Workspace): Promise<State> {
  return (await readStored(workspace)).state;
}

/** Locks, reads afresh, applies the change, and writes only the files that it changed. */
export async function changeState<T>(workspace: Workspace, change: (state: State) => T): Promise<T> {
  const { project, home } = workspace;
  await mkdir(home, { recursive: true, mode: 0o700 });
  const { lock } = (await import("proper-lockfile")).default;
  const retries = { retries: 1200, factor: 1.2, minTimeout: 5, maxTimeout: 50, randomize: true };
  const unlock = await lock(join(home, "state"), { realpath: false, stale: STALE_LOCK_MS, retries });
  try {
    const { state, projectFile, lockedPlugins, trustFile } = await readStored(workspace);
    const before = serialize(state);
    const result = change(state);
    const after = serialize(state);

    // In this order a crash leaves at worst a lock entry that nothing wants, and such an entry is ignored.
    const locked = sorted(state.plugins, (plugin) => plugin.locked);
    const saveLock = (plugins: typeof locked): Promise<void> =>
      writeJsonFile(join(project, LOCKFILE), { lockfileVersion: 1, plugins });
    const withDropped = { ...locked, ...lockedPlugins, ...locked };
    const drops = Object.keys(withDropped).length > Object.keys(locked).length;
    if (after.locked !== before.locked) await saveLock(drops ? withDropped : locked);
    if (after.wanted !== before.wanted) {
      await writeJsonFile(join(project, PROJECT_FILE), {
        ...projectFile,
        plugins: sorted(state.plugins, (plugin) => plugin.wanted),
      });
    }
    if (after.locked !== before.locked && drops) await saveLock(locked);

    if (after.approved !== before.approved) {
      const { [project]: _own, ...others } = trustFile.projects;
      const projects = state.approved
        ? { ...others, [project]: { approved: Object.fromEntries(state.approved) } }
        : others;
      await writeJsonFile(join(home, TRUST_FILE), { ...trustFile, projects }, 0o600);
    }
    return result;
  } finally {
    await unlock();
  }
}

/** Returns the approvals, which only a trusted project has. */
export function requireTrust({ project }: Workspace, { approved }: State): Map<string, string> {
  if (approved) return approved;
  throw untrusted(project);
}

export function untrusted(project: string): PlugportError {
  return new PlugportError(
    "project-untrusted",
    `The project ${project} is not trusted.`,
    "Its plugins would run with your rights. If you agree, run `plugport trust yes` there.",
  );
}

async function readStored({ project, home }: Workspace): Promise<Stored> {
  const [projectFile, lockfile, trustFile] = await Promise.all([
    readJsonFile(join(project, PROJECT_FILE), validateProjectFile),
    readJsonFile(join(project, LOCKFILE), validateLockfile),
    readJsonFile(join(home, TRUST_FILE), validateTrustFile),
  ]);
  const lockedPlugins = lockfile?.plugins ?? {};
  const locks = new Map(Object.entries(lockedPlugins).map(([id, locked]) => [nameKey(id), { id, locked }]));
  const plugins = new Map<string, ProjectPlugin>();
  for (const [id, wanted] of Object.entries(projectFile?.plugins ?? {})) {
    plugins.set(nameKey(id), { id, wanted, locked: null, ...locks.get(nameKey(id)) });
  }
  const trust = trustFile?.projects[project];
  return {
    state: { plugins, approved: trust ? new Map(Object.entries(trust.approved)) : null },
    projectFile: projectFile ?? {},
    lockedPlugins,
    trustFile: trustFile ?? { trustVersion: 1, projects: {} },
  };
}

function sorted<T>(plugins: State["plugins"], pick: (plugin: ProjectPlugin) => T | null): Record<string, T> {
  const inOrder = [...plugins].toSorted(([a], [b]) => compareText(a, b));
  return Object.fromEntries(
    inOrder.flatMap(([, plugin]) => {
      const value = pick(plugin);
      return value === null ? [] : [[plugin.id, value]];
    }),
  );
}

function serialize({ plugins, approved }: State): Record<"wanted" | "locked" | "approved", string> {
  return {
    wanted: JSON.stringify(sorted(plugins, (plugin) => plugin.wanted)),
    locked: JSON.stringify(sorted(plugins, (plugin) => plugin.locked)),
    approved: JSON.stringify(approved && [...approved]),
  };
}
