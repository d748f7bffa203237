import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { Diagnostics, InputError } from "../../../format/diagnostics.ts";
import { nameKey } from "../../../format/identity.ts";
import type { JsonNode } from "../../../format/json/json-node.ts";
import { isLoadable } from "../../../format/plugin/loadable.ts";
import { nearest } from "../../../format/suggest.ts";
import { quote } from "../../../format/text.ts";
import { exactVersion } from "../../../format/version.ts";
import type { Scope } from "../../types.ts";
import { isFolder } from "../disk.ts";
import { isPath, linkedPath } from "../state/paths.ts";
import type { Discovered, Survey } from "./discovered.ts";
import { readKodineConfig } from "./kodine-config.ts";
import { kodinePlaces } from "./places.ts";
import { entriesIn } from "./user-files.ts";

const PACKAGE = /^(?:npm:)?((?:@[\w.~-]+\/)?[\w.~-]+)(?:@([^:/]*))?$/;

/** In Kodine's order: each configuration file, then each plugin folder, the user's first. */
export function surveyKodine(result: Survey, project: string, scopes: Scope[]): void {
  const plugins = new Map<string, Discovered>();
  function add(plugin: Discovered, diagnostics: Diagnostics): void {
    const key = plugin.kind === "npm" ? nameKey(plugin.id) : plugin.place;
    const earlier = plugins.get(key);
    // Unless two exact versions clash, it keeps its first position, but is the later scope's, so that the project's pin counts.
    if (earlier && (earlier.place === plugin.place || !exactVersion(earlier.place) || !exactVersion(plugin.place)))
      return void plugins.set(key, { ...plugin, options: plugin.options ?? earlier.options });
    if (earlier) {
      const message = `${plugin.id}@${plugin.place} in ${plugin.foundIn} counts in place of ${plugin.id}@${earlier.place} in ${earlier.foundIn}.`;
      diagnostics.warn("duplicate-plugin", message, "Name one version in both.");
    }
    plugins.delete(key);
    plugins.set(key, plugin);
  }
  function read(scope: Scope, path: string, work: (diagnostics: Diagnostics) => void): void {
    const diagnostics = new Diagnostics();
    try {
      work(diagnostics);
    } catch (error) {
      diagnostics.caught("error", error, { file: path });
    }
    result.watched.push(path);
    for (const fault of diagnostics.list)
      result.problems.push({ fault, scope, guarded: fault.severity === "error" ? ["tools"] : [] });
  }

  for (const scope of scopes) {
    for (const path of kodinePlaces(project, scope).configs) {
      read(scope, path, (diagnostics) => {
        const config = readKodineConfig(path);
        for (const [key, { keyPlace }] of config.get("plugin").exists ? [] : config.entries())
          if (nearest(key, ["plugin"]))
            diagnostics.warn("misspelt-key", `${quote(key)} is not a known key.`, 'Did you mean "plugin"?', keyPlace);
        for (const entry of config.get("plugin").items()) {
          try {
            add({ ...readEntry(entry, path), format: "kodine", scope, foundIn: path, enabled: true }, diagnostics);
          } catch (error) {
            diagnostics.caught("error", error);
          }
        }
      });
    }
  }
  for (const scope of scopes) {
    for (const name of ["plugins", "plugin", "tools", "tool"]) {
      const foundIn = join(kodinePlaces(project, scope).folder, name);
      const kind = name.startsWith("tool") ? "tools" : "file";
      read(scope, foundIn, (diagnostics) => {
        for (const { path: place, isFolder: isNested } of entriesIn(foundIn))
          if (!isNested && isLoadable(place))
            add({ id: idOf(place), format: "kodine", kind, place, scope, foundIn, enabled: true }, diagnostics);
      });
    }
  }
  result.plugins.push(...plugins.values());
}

function readEntry(entry: JsonNode, config: string): Pick<Discovered, "id" | "kind" | "place" | "options"> {
  const isPair = Array.isArray(entry.value);
  const spec = (isPair ? entry.get(0) : entry).text ?? "";
  const options = isPair ? entry.get(1).value : undefined;
  const place = /\p{Cc}/u.test(spec) ? null : isPath(spec) ? linkedPath(dirname(config), spec) : pathOfUrl(spec);
  if (place !== null) return { id: idOf(place), kind: isFolder(place) ? "folder" : "file", place, options };
  const [, name, version] = PACKAGE.exec(spec) ?? [];
  if (name) return { id: name, kind: "npm", place: version?.trim() || "latest", options };
  throw new InputError(
    "invalid-source",
    `${quote(entry.value)} is neither an npm package nor a path.`,
    'Write "name", "name@1.2.3" or "./file.ts". For git, use `plugport install`.',
    entry.place,
  );
}

function pathOfUrl(spec: string): string | null {
  try {
    return /^file:(?!.*%00)/i.test(spec) ? fileURLToPath(spec) : null;
  } catch {
    return null;
  }
}

function idOf(path: string): string {
  return basename(path).replace(/\.[cm]?[jt]s$/i, "");
}
