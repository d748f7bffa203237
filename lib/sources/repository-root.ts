import { existsSync } from "node:fs";
import { dirname, join } from "node:path";

export function repositoryRoot(folder: string): string | null {
  if (existsSync(join(folder, ".git"))) return folder;
  return dirname(folder) === folder ? null : repositoryRoot(dirname(folder));
}
