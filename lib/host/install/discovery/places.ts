import { homedir } from "node:os";
import { join } from "node:path";
import type { Scope } from "../../types.ts";

/** `configs` may name plugins, and `folder` holds plugin files, tool files and their package.json. */
export function kodinePlaces(project: string, scope: Scope): { configs: string[]; folder: string } {
  const own = join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "kodine");
  const base = scope === "user" ? own : project;
  return {
    configs: ["kodine.json", "kodine.jsonc"].map((name) => join(base, name)),
    folder: scope === "user" ? own : join(project, ".kodine"),
  };
}

/** In the order that they are searched. */
export function superqodeFolders(project: string): { folder: string; scope: Scope }[] {
  const own = join(homedir(), ".superqode/plugins");
  const folders = [join(project, ".superqode/plugins"), join(project, ".agents/plugins")].filter(
    (each) => each !== own,
  );
  return [...folders.map((folder) => ({ folder, scope: "project" as const })), { folder: own, scope: "user" }];
}

export function disabledListOf(project: string): string {
  return join(project, ".superqode/plugins.json");
}
