// Folds an entry's components into a manifest, by the reader's own rules for how the two combine.
import { groupBy } from "../group-by.ts";
import { isObject, type JsonNode } from "../json/json-node.ts";
import type { JsonObject } from "../model.ts";
import { readHookSources } from "../plugin/hooks.ts";
import { placesOf, promptFilesIn } from "../plugin/prompts.ts";
import { nameFromPath } from "../plugin/read-prompt.ts";
import type { Reading } from "../plugin/reading.ts";
import { isBundle, readServers, wrappersOf } from "../plugin/servers.ts";
import { readSettings } from "../plugin/settings.ts";
import { skillPlaces } from "../plugin/skills.ts";
import { splitPath } from "../tree/paths.ts";

/** Returns its path. */
type AddFile = (name: string, content: JsonObject) => string;

/** Undefined leaves the field out. */
type Fold = (reading: Reading, key: string, addFile: AddFile) => unknown;

const FOLDS: Record<string, Fold> = {
  skills,
  commands,
  agents,
  outputStyles: (reading, key) => unlessUsual(reading, key, "output-styles"),
  hooks,
  mcpServers: (reading) => servers(reading, "mcp"),
  lspServers: (reading) => servers(reading, "lsp"),
  workflows: joined,
  themes: joined,
  monitors: joined,
  channels: joined,
  experimental,
  userConfig: options,
  settings: merged,
  defaultEnabled: ({ entry, manifest }, key) => entry.get(key).value ?? manifest.get(key).value,
};

/** The fields that the entry adds to. With `isShared` all of them, in the forms that Claude Code takes. */
export function componentFields(reading: Reading, isShared: boolean, addFile: AddFile): JsonObject {
  const folds = Object.entries(FOLDS).filter(([key]) => isShared || reading.entry.get(key).exists);
  return Object.fromEntries(folds.map(([key, fold]) => [key, fold(reading, key, addFile)]));
}

function skills(reading: Reading, key: string): unknown {
  if (reading.declared(key).length === 0) return undefined;
  const folders = skillPlaces(reading).map((path) => (reading.files.has(path) ? splitPath(path)[0] : path));
  return asWritten(reading, key, [...new Set(folders)].map(relative));
}

function commands(reading: Reading, key: string): unknown {
  const named = reading.declared(key).flatMap((node) => node.entries());
  if (named.length === 0) return unlessUsual(reading, key, key);
  // A manifest holds either paths or a map.
  const files = promptFilesIn(reading, placesOf(reading, key, key));
  return Object.fromEntries([
    ...files.map((file) => [nameFromPath(reading, file), { source: relative(file) }]),
    ...named.map(([name, { value }]) => [name, value]),
  ]);
}

/** Claude Code takes no folder here. */
function agents(reading: Reading, key: string): unknown {
  const places = placesOf(reading, key, key);
  if (isUsual(reading, key, key, places) || (places.length === 1 && places[0] === key)) return undefined;
  return promptFilesIn(reading, places).map(relative);
}

function unlessUsual(reading: Reading, key: string, folder: string): unknown {
  const places = placesOf(reading, key, folder);
  return isUsual(reading, key, folder, places) ? undefined : asWritten(reading, key, places.map(relative));
}

function isUsual(reading: Reading, key: string, folder: string, places: string[]): boolean {
  const isDeclared = reading.manifest.get(key).exists || reading.entry.get(key).exists;
  return !isDeclared && places.every((place) => place === folder);
}

/**
 * Only files, since the clients disagree on how hooks are written inline. A file stays named while all of it counts, even
 * one that cannot be read, so that the client reports it too.
 */
function hooks(reading: Reading, key: string, addFile: AddFile): unknown {
  const declared = reading.declared(key);
  if (declared.length === 0) return undefined;
  const isInline = ({ origin }: JsonNode): boolean =>
    origin === reading.manifest.origin || origin === reading.entry.origin;
  const rewritten = readHookSources(reading).filter(
    ({ configuration, isWhole }) => isInline(configuration) || !isWhole,
  );
  const replaced = new Set(
    rewritten.flatMap(({ configuration }) => (isInline(configuration) ? [] : configuration.file)),
  );
  const groups = rewritten.flatMap(({ configuration, hooks: counted }) => {
    const events = new Set(counted.map(({ event }) => event));
    return [...configuration.get(key).entries(), ...configuration.entries()].filter(([event]) => events.has(event));
  });
  const events = Array.from(
    groupBy(groups, ([event]) => event),
    ([event, lists]) => [event, lists.flatMap(([, list]) => list.items().map(({ value }) => value))],
  );
  const generated = events.length > 0 ? [addFile(key, { hooks: Object.fromEntries(events) })] : [];
  // Codex reads the usual file only while the manifest names no other.
  const usual = generated.length > 0 ? reading.layout.hooks.filter((path) => reading.file(path)).slice(0, 1) : [];
  const named = declared.flatMap((node) => reading.resolve(node) ?? []).filter((path) => !replaced.has(path));
  const paths = [...new Set([...usual, ...named, ...generated])].map(relative);
  return paths.length > 1 ? paths : paths[0];
}

/** Claude Code refuses an option that has no type, title or description. */
function options(reading: Reading, key: string): unknown {
  const declared = merged(reading, key);
  if (!isObject(declared)) return declared;
  const settings = readSettings(reading).filter((setting) => isObject(declared[setting.key]));
  return Object.fromEntries(
    settings.map(({ key: name, type, title, description, sensitive }) => [
      name,
      Object.assign({}, declared[name], { type, title, description: description || title }, sensitive && { sensitive }),
    ]),
  );
}

/** One map, since only Claude Code takes a list, and only it adds the manifest's servers to the usual file's. */
function servers(reading: Reading, kind: "mcp" | "lsp"): unknown {
  const key = `${kind}Servers`;
  const declared = reading.declared(key);
  const [only] = declared;
  const usual = reading.layout[kind].find((path) => reading.file(path));
  if (!only) return usual === undefined || usual === `.${kind}.json` ? undefined : relative(usual);
  const path = declared.length === 1 && !reading.entry.get(key).exists && !isBundle(only) && reading.resolve(only);
  if (path) return relative(path);
  // A client would take a server with a wrapper's name for the map, and find others in it than were read here.
  const named = [...readServers(reading, kind)].filter(([name]) => !wrappersOf(kind).includes(name));
  const map = Object.fromEntries(named.map(([name, { value }]) => [name, value]));
  const bundles = declared.filter(isBundle).map(({ value }) => value);
  return bundles.length > 0 ? [map, ...bundles] : map;
}

function experimental({ manifest, entry }: Reading, key: string): unknown {
  const both = { manifest: manifest.get(key), entry: entry.get(key) };
  const names = [...both.manifest.entries(), ...both.entry.entries()].map(([name]) => name);
  return names.length > 0 ? Object.fromEntries(names.map((name) => [name, joined(both, name)])) : undefined;
}

function joined({ manifest, entry }: Pick<Reading, "manifest" | "entry">, key: string): unknown {
  const [own, added] = [manifest.get(key), entry.get(key)];
  if (!own.exists || !added.exists) return own.value ?? added.value;
  return [...own.items(), ...added.items()].map(({ value }) => value);
}

/** Where both have a key, the manifest's counts. */
function merged({ manifest, entry }: Reading, key: string): unknown {
  const [own, added] = [manifest.get(key).value, entry.get(key).value];
  return isObject(own) && isObject(added) ? { ...added, ...own } : (own ?? added);
}

/** One path stays a string if its publisher wrote it so, as older clients take no list. */
function asWritten({ manifest }: Reading, key: string, paths: string[]): unknown {
  return paths.length === 1 && manifest.get(key).text !== null ? paths[0] : paths;
}

function relative(path: string): string {
  return `./${path}`;
}
