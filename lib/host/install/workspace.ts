import { existsSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { hexOf } from "../../format/digest.ts";
import { errorCode, PlugportError } from "../../format/errors.ts";
import { splitId } from "../../format/identity.ts";
import { plugportHome } from "../../sources/home.ts";
import type { HostOptions } from "../types.ts";

export const PROJECT_FILE = "plugport.json";
export const LOCKFILE = "plugport.lock";

/** One project, as one user sees it. */
export interface Workspace {
  project: string;
  home: string;
}

export async function openWorkspace({
  project = findProject(process.cwd()) ?? process.cwd(),
  home = plugportHome(),
}: HostOptions): Promise<Workspace> {
  const real = await realpath(project).catch((error: unknown) => {
    throw new PlugportError(
      "project-missing",
      `The project ${project} cannot be opened (${errorCode(error)}).`,
      "Give a folder that exists.",
    );
  });
  return { project: real, home: resolve(home) };
}

/** The nearest folder with a project file, looking no further up than the git repository that we are in. */
function findProject(folder: string): string | null {
  if (existsSync(join(folder, PROJECT_FILE))) return folder;
  return existsSync(join(folder, ".git")) || dirname(folder) === folder ? null : findProject(dirname(folder));
}

/** The last folder is the plugin's name, because some hooks import their own code by it. */
export function pluginFolder({ home }: Workspace, id: string, release: string): string {
  return join(home, "store", hexOf(release), splitId(id).name);
}
