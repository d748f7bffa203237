// What a feed or an export changes in a release's files, so that each client installs it as it was read here.
import { Diagnostics } from "../diagnostics.ts";
import { sha256 } from "../digest.ts";
import { isObject, JsonNode } from "../json/json-node.ts";
import { ENTRY_FILE } from "../marketplace/locations.ts";
import type { Dependency, JsonObject } from "../model.ts";
import { MANIFEST_FILES } from "../plugin/fields.ts";
import { Reading } from "../plugin/reading.ts";
import { skillFiles, usualSkillFiles } from "../plugin/skills.ts";
import type { PluginFiles } from "../tree/files.ts";
import { pathKey, splitPath } from "../tree/paths.ts";
import { componentFields } from "./component-fields.ts";
import { clientJson } from "./marketplace-file.ts";
import { feedName } from "./names.ts";

export interface ServedRelease {
  name: string;
  version: string;
  entry: JsonObject;
  /** Those in the same feed name no marketplace. */
  dependencies: Dependency[];
}

/** Each path with the text that it is given, or with null if it is left out. */
export type FileChanges = [path: string, text: string | null][];

/** All three clients read it, though Codex and Copilot CLI prefer their own. */
const SHARED_MANIFEST = ".claude-plugin/plugin.json";
const CLIENT_MANIFESTS = MANIFEST_FILES.filter((path) => !path.startsWith(".kairo-plugin/"));

/**
 * With these attributes a checkout holds other bytes than were read here, or fetches them from elsewhere. However a line
 * is written, it must spell the name out.
 */
const REWRITING = ["filter", "ident", "working-tree-encoding"];

export function changesFor(release: ServedRelease, files: PluginFiles): FileChanges {
  const { name, version, entry, dependencies } = release;
  const readBy = (manifest: string | undefined): Reading =>
    new Reading(
      { name, files, entry: JsonNode.of(entry, ENTRY_FILE), folder: "", diagnostics: new Diagnostics() },
      manifest,
    );
  const bare = readBy(undefined);
  const present = MANIFEST_FILES.filter((path) => bare.file(path));
  const readings = new Map(present.map((path) => [path, readBy(path)]));
  const usable = [...readings].filter(([, { manifest }]) => isObject(manifest.value));
  const [, shared] = usable.find(([path]) => path === SHARED_MANIFEST) ?? usable[0] ?? ["", bare];

  const generated = new Map<string, JsonObject>();
  for (const [path, reading] of new Map([...usable, [SHARED_MANIFEST, shared]])) {
    if (!CLIENT_MANIFESTS.includes(path)) continue;
    const isShared = path === SHARED_MANIFEST;
    const own = isObject(reading.manifest.value) ? reading.manifest.value : {};
    const needs = isShared && { dependencies: dependencies.length > 0 ? dependencies.map(asClaudeWrites) : undefined };
    const addFile = (stem: string, content: JsonObject): string => {
      // Named so that neither the manifest nor the entry can point anything else at it.
      const file = `${splitPath(SHARED_MANIFEST)[0]}/${stem}-${sha256(JSON.stringify([own, entry, content])).slice(0, 16)}.json`;
      return (generated.set(file, content), file);
    };
    generated.set(path, {
      ...own,
      name,
      version,
      ...displayFields(reading),
      ...componentFields(reading, isShared, addFile),
      ...needs,
    });
  }

  const changes = new Map<string, string | null>();
  const kept = new Set(skillFiles(shared));
  // A client scans the usual folder whatever a manifest says, and would find the skills of the other entries.
  for (const path of usualSkillFiles(shared)) if (!kept.has(path)) changes.set(path, null);
  for (const { path, bytes } of files.values()) {
    const key = pathKey(path);
    // A manifest that cannot be read goes too, so that its client falls back on the shared one.
    if (
      CLIENT_MANIFESTS.includes(key) ||
      SHARED_MANIFEST.startsWith(`${key}/`) ||
      key.startsWith(`${SHARED_MANIFEST}/`)
    )
      changes.set(path, null);
    if (/(^|\/)\.gitattributes$/.test(key) && REWRITING.some((word) => Buffer.from(bytes).includes(word)))
      changes.set(path, null);
  }
  for (const [path, content] of generated) changes.set(path, clientJson(content));
  return [...changes];
}

export function withChanges<File extends { path: string }>(
  files: Iterable<File>,
  changes: FileChanges,
  fileOf: (path: string, bytes: Buffer) => File,
): File[] {
  const changed = new Set(changes.map(([path]) => path));
  return [
    ...[...files].filter(({ path }) => !changed.has(path)),
    ...changes.flatMap(([path, text]) => (text === null ? [] : fileOf(path, Buffer.from(text)))),
  ];
}

/** Forms whose meaning is plain, but over which a client refuses the plugin. */
function displayFields({ manifest }: Reading): JsonObject {
  const [keywords, author, description] = [
    manifest.get("keywords"),
    manifest.get("author"),
    manifest.get("description"),
  ];
  return {
    keywords: keywords.exists ? keywords.texts() : undefined,
    author: author.text === null ? author.value : { name: author.text },
    description: description.text ?? undefined,
  };
}

function asClaudeWrites({ name, marketplace, range }: Dependency): JsonObject {
  return { name, version: range ?? undefined, marketplace: marketplace === null ? undefined : feedName(marketplace) };
}
