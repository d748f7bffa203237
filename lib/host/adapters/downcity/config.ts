// A plugin's values: its defaults, then the user's downcity.json, then the project's, then its Plugport settings.
import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import writeFileAtomic from "write-file-atomic";
import { PlugportError } from "../../../format/errors.ts";
import { isObject } from "../../../format/json/json-node.ts";
import { readUserJson } from "../../install/discovery/user-files.ts";
import { merged } from "../shared/merged.ts";
import type { Plugin, PluginCommandContext, Values } from "./types.ts";

export interface ConfigPlaces {
  home: string;
  rootPath: string;
  /** Whether the project's file counts. */
  isTrusted: () => boolean;
  plugins: () => Plugin[];
  /** By plugin. They are never written to either file. */
  settings?: Record<string, Values>;
}

const FILE = "downcity.json";

export function readConfig({
  home,
  rootPath,
  isTrusted,
  plugins,
  settings,
}: ConfigPlaces): PluginCommandContext["config"] {
  const files = [read(home), isTrusted() ? read(rootPath) : {}];
  const config = merged(...files);
  const each = Object.entries(merged(defaultsOf(plugins()), ...files.map((file) => file.plugins), settings));
  return {
    ...config,
    plugins: Object.fromEntries(each.flatMap(([name, values]) => (isObject(values) ? [[name, values]] : []))),
  };
}

/**
 * Plugins pass back the merged values. Only what differs from the layers below is written, so that the user's own
 * values never reach the project's file. A plugin whose scope is global writes to the user's.
 */
export function persistPlugins(places: ConfigPlaces, given: Record<string, Values | undefined> = {}): string {
  const { home, rootPath, isTrusted, plugins, settings = {} } = places;
  const current = readConfig(places).plugins;
  let written = join(rootPath, FILE);
  for (const [name, values] of Object.entries(given)) {
    if (isDeepStrictEqual(values, current[name])) continue;
    const isGlobal = plugins().some((plugin) => keyOf(plugin) === name && plugin.config?.scope === "global");
    if (!isGlobal && !isTrusted())
      throw new PlugportError(
        "project-untrusted",
        `${written} is not read until the project is trusted.`,
        "Run `plugport trust yes`.",
      );
    const folder = isGlobal ? home : rootPath;
    const file = read(folder);
    const all = merged(file.plugins);
    const own = changesOf(values, current[name], all[name]);
    for (const key of Object.keys(settings[name] ?? {})) delete own[key];
    written = join(folder, FILE);
    mkdirSync(dirname(written), { recursive: true });
    const text = `${JSON.stringify({ ...file, plugins: { ...all, [name]: values && own } }, null, 2)}\n`;
    writeFileAtomic.sync(written, text, isGlobal ? { mode: 0o600 } : {});
  }
  return written;
}

export function keyOf({ name, config }: Plugin): string {
  return config?.plugin || name;
}

/** What a file is to hold: the values that are new, and of the others those that it held already. */
function changesOf(values: unknown, current: unknown, held: unknown): Values {
  const [was, kept] = [merged(current), merged(held)];
  return Object.fromEntries(
    Object.entries(merged(values)).flatMap(([key, value]) => {
      if (isDeepStrictEqual(value, was[key])) return key in kept ? [[key, kept[key]]] : [];
      return [[key, isObject(value) && isObject(was[key]) ? changesOf(value, was[key], kept[key]) : value]];
    }),
  );
}

function defaultsOf(plugins: Plugin[]): Values {
  return Object.fromEntries(plugins.map((plugin) => [keyOf(plugin), plugin.config?.defaultValue ?? {}]));
}

function read(folder: string): Values {
  return merged(readUserJson(join(folder, FILE)).value);
}
