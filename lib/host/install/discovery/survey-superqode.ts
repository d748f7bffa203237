import { join } from "node:path";
import { Diagnostics } from "../../../format/diagnostics.ts";
import { nameKey } from "../../../format/identity.ts";
import { guardedByText } from "../../../format/plugin/guarded.ts";
import type { Scope } from "../../types.ts";
import { readDisabled } from "./disabled-list.ts";
import type { Discovered, Survey } from "./discovered.ts";
import { superqodeFolders } from "./places.ts";
import { entriesIn, isThere, readUserFile, readUserJson } from "./user-files.ts";

/** In each folder, the plugins that have a folder and then the lone manifests. Of one id, the first counts. */
export function surveySuperqode(result: Survey, project: string, heedsProject: boolean): void {
  /** `text` tells whether what cannot be read may have been a guard. */
  function read<T>(scope: Scope, file: string, work: () => T, text = (): string => ""): T | undefined {
    const diagnostics = new Diagnostics();
    try {
      return work();
    } catch (error) {
      diagnostics.caught("error", error, { file });
      result.problems.push(...diagnostics.list.map((fault) => ({ fault, scope, guarded: guardedByText(text()) })));
      return undefined;
    }
  }

  const disabled = new Set(heedsProject ? read("project", project, () => readDisabled(project))?.map(nameKey) : []);
  const plugins = new Map<string, Discovered>();
  for (const { folder: foundIn, scope } of superqodeFolders(project)) {
    if (scope === "project" && !heedsProject) continue;
    const entries = read(scope, foundIn, () => entriesIn(foundIn)) ?? [];
    const manifests = [
      ...entries.filter(({ path, isFolder }) => isFolder && isThere(join(path, "plugin.json"))),
      // Codex keeps its marketplace file in one of these folders, and npm its own.
      ...entries.filter(
        ({ name, isFolder }) => !isFolder && /(?<!^(marketplace|package|package-lock|tsconfig))\.json$/i.test(name),
      ),
    ];
    for (const { name, path: place, isFolder } of manifests) {
      const file = isFolder ? join(place, "plugin.json") : place;
      let bytes: Buffer | null = null;
      result.watched.push(file);
      const manifest = read(
        scope,
        file,
        () => readUserJson(file, (bytes = readUserFile(file))),
        () => bytes?.toString() ?? "",
      );
      if (!manifest) continue;
      const title = manifest.get("name").text ?? undefined;
      const id = manifest.get("id").text ?? title ?? name.replace(/\.json$/i, "");
      const earlier = plugins.get(nameKey(id));
      const kind = isFolder ? "folder" : "manifest";
      const enabled = !disabled.has(nameKey(id));
      if (!earlier) plugins.set(nameKey(id), { id, title, format: "superqode", kind, place, scope, foundIn, enabled });
      else {
        const message = `${place} has the same id, ${id}, as ${earlier.place}, which counts in its place.`;
        result.problems.push({
          fault: { severity: "error", code: "duplicate-plugin", message, hint: "Remove or rename one." },
          scope,
          guarded: [],
        });
      }
    }
  }
  result.plugins.push(...plugins.values());
}
