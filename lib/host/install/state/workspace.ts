import { existsSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { sha256 } from "../../../format/digest.ts";
import { errorCode, PlugportError } from "../../../format/errors.ts";
import { plugportHome } from "../../../sources/home.ts";
import type { HostOptions, Scope } from "../../types.ts";

export const PROJECT_FILE = "plugport.json";
const LOCKFILE = "plugport.lock";
const OTHER_SIGNS = ["kodine.json", "kodine.jsonc", ".kodine", ".superqode", ".agents/plugins"];

/** One project, as one user sees it. */
export interface Workspace {
  project: string;
  home: string;
  options: HostOptions;
}

/** A scope's two shared files, and the user's own beside them. */
export interface ScopeFiles {
  folder: string;
  wanted: string;
  locked: string;
  personal: string;
}

/** Strongest first. */
export const SCOPES: Scope[] = ["project", "user"];

export async function openWorkspace(options: HostOptions): Promise<Workspace> {
  const { project = findProject(process.cwd()), home = plugportHome() } = options;
  const real = await realpath(project).catch((error: unknown) => {
    throw new PlugportError(
      "project-missing",
      `The project ${project} cannot be opened (${errorCode(error)}).`,
      "Give a folder that exists.",
    );
  });
  return { project: real, home: resolve(home), options };
}

/** Looks no further up than the git repository that we are in. */
function findProject(start: string): string {
  const nearest = (folder: string, isProject: (folder: string) => boolean): string | null => {
    if (isProject(folder)) return folder;
    const isTop = existsSync(join(folder, ".git")) || dirname(folder) === folder;
    return isTop ? null : nearest(dirname(folder), isProject);
  };
  // What is in the home folder is the user's own.
  const hasOthers = (folder: string): boolean =>
    folder !== homedir() && OTHER_SIGNS.some((sign) => existsSync(join(folder, sign)));
  return (
    nearest(start, (folder) => existsSync(join(folder, PROJECT_FILE))) ??
    // A subfolder's own kodine.json must not take the repository's guards away.
    nearest(start, (folder) => existsSync(join(folder, ".git")) && hasOthers(folder)) ??
    nearest(start, hasOthers) ??
    start
  );
}

export function filesOf({ project, home }: Workspace, scope: Scope): ScopeFiles {
  const folder = scope === "project" ? project : join(home, "user");
  return {
    folder,
    wanted: join(folder, PROJECT_FILE),
    locked: join(folder, LOCKFILE),
    personal:
      scope === "project" ? join(personalFolder(home), `${sha256(project)}.json`) : join(folder, "personal.json"),
  };
}

export function personalFolder(home: string): string {
  return join(home, "projects");
}

/** Where a relative path that the caller gives starts: in the project if they named one, and else where they are. */
export function pathBase({ options, project }: Workspace): string {
  return options.project === undefined ? process.cwd() : project;
}
