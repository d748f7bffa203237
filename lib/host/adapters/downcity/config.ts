// A plugin's values: its defaults, then the user's downcity.json, then the project's, then its Plugport settings.
import { lstatSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { applyEdits, modify } from "jsonc-parser";
import writeFileAtomic from "write-file-atomic";
import { PlugportError } from "../../../format/errors.ts";
import { isObject } from "../../../format/json/json-node.ts";
import { decodeText } from "../../../format/text.ts";
import { readUserFile, readUserJson } from "../../install/discovery/user-files.ts";
import { merged } from "../common/merged.ts";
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

type ByPlugin = Record<string, Values | undefined>;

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
 * Plugins pass back the merged values. Only what differs from `current`, which is what they were given, is written. So
 * the user's own values never reach the project's file, and no plugin undoes another's write.
 */
export function persistPlugins(places: ConfigPlaces, current: ByPlugin, given: ByPlugin = {}): string {
  const { home, rootPath, isTrusted, plugins, settings = {} } = places;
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
    written = join(isGlobal ? home : rootPath, FILE);
    if (!isGlobal && lstatSync(written, { throwIfNoEntry: false })?.isSymbolicLink())
      throw new PlugportError("linked-state", `${written} is a link.`, "Delete the link, or put a copy in its place.");
    const bytes = readUserFile(written);
    const own = changesOf(values, current[name], readUserJson(written, bytes).get("plugins").get(name).value);
    for (const key of Object.keys(settings[name] ?? {})) delete own[key];
    // The rest of the file stays as it was typed.
    const text = decodeText(bytes ?? new Uint8Array()).trim() || "{}";
    const edits = modify(text, ["plugins", name], values && own, {
      formattingOptions: { insertSpaces: true, tabSize: 2 },
    });
    mkdirSync(dirname(written), { recursive: true });
    writeFileAtomic.sync(written, `${applyEdits(text, edits)}\n`, isGlobal ? { mode: 0o600 } : {});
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
