import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { createHost, type Host } from "../host/index.ts";
import { PROJECT_FILE } from "../host/install/workspace.ts";
import type { CommonOptions } from "./command.ts";

export function openHost({ registry }: CommonOptions): Promise<Host> {
  return createHost({ project: findProject(process.cwd()) ?? process.cwd(), registry });
}

/** The nearest folder with a project file, looking no further up than the git repository that we are in. */
function findProject(folder: string): string | null {
  if (existsSync(join(folder, PROJECT_FILE))) return folder;
  return existsSync(join(folder, ".git")) || dirname(folder) === folder ? null : findProject(dirname(folder));
}
