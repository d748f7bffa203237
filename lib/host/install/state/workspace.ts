import { existsSync, readdirSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { sha256 } from "../../../format/digest.ts";
import { errorCode, PlugportError } from "../../../format/errors.ts";
import { plugportHome } from "../../../sources/home.ts";
import type { HostOptions, Scope } from "../../types.ts";
import { isFolder } from "../disk.ts";

export const PROJECT_FILE = "plugport.json";
const LOCKFILE = "plugport.lock";
const OTHER_SIGNS = ["kodine.json", "kodine.jsonc", ".kodine", ".superqode"];

/** One project, as one user sees it. */
export interface Workspace {
  project: string;
  home: string;
  /** The folders between here and the project that have Kodine's or SuperQode's files. */
  passedOver: string[];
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
  const { home = plugportHome() } = options;
  const { project, passedOver } =
    options.project === undefined ? findProject(process.cwd()) : { project: options.project, passedOver: [] };
  const real = await realpath(project).catch((error: unknown) => {
    throw new PlugportError(
      "project-missing",
      `The project ${project} cannot be opened (${errorCode(error)}).`,
      "Give a folder that exists.",
    );
  });
  return { project: real, home: resolve(home), passedOver, options };
}

/** Looks no further up than the git repository that we are in. */
function findProject(start: string): { project: string; passedOver: string[] } {
  const trail = [start];
  for (let at = start; !existsSync(join(at, ".git")) && dirname(at) !== at;) trail.push((at = dirname(at)));
  const top = trail.at(-1) ?? start;
  const project =
    trail.find((folder) => existsSync(join(folder, PROJECT_FILE))) ??
    // A subfolder's own kodine.json must not take the repository's guards away.
    [...(existsSync(join(top, ".git")) ? [top] : []), ...trail].find(hasOtherSystems) ??
    start;
  return { project, passedOver: trail.slice(0, trail.indexOf(project)).filter(hasOtherSystems) };
}

/** What is in the home folder is the user's own, and Codex keeps a marketplace file in one of SuperQode's folders. */
function hasOtherSystems(folder: string): boolean {
  const legacy = join(folder, ".agents/plugins");
  const hasLegacy = (): boolean => isFolder(legacy) && readdirSync(legacy).some((name) => name !== "marketplace.json");
  return folder !== homedir() && (OTHER_SIGNS.some((sign) => existsSync(join(folder, sign))) || hasLegacy());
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
