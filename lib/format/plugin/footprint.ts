// A release's footprint is all in it that can decide what runs. While that stays the same, an approval carries over.
import canonicalize from "canonicalize";
import { isObject } from "../json/json-node.ts";
import { ENTRY_FILE, MARKETPLACE_FILES } from "../marketplace/locations.ts";
import type { CapabilityKind } from "../model.ts";
import type { PluginFiles } from "../tree/files.ts";
import { splitPath } from "../tree/paths.ts";
import { peek } from "./detect-format.ts";
import { MANIFEST_FILES } from "./fields.ts";
import type { Plugin } from "./read-plugin.ts";

const PROSE = /\.(mdc?|markdown|txt|rst|png|jpe?g|gif|webp|ico|svg|pdf)$|(^|\/)(licen[cs]e|notice|changelog|readme)$/i;
const MANIFESTS = new Set([...MANIFEST_FILES, "package.json"]);
const STARTS_NOTHING = new Set<CapabilityKind>(["permission", "tool-grant"]);
/** Prompts are text, and what they may run is among the capabilities. A dependency is approved by itself. */
const INERT_FIELDS = new Set(
  "version description displayName author license homepage repository keywords tags category interface icon skills agents outputStyles dependencies".split(
    " ",
  ),
);

/**
 * A value for each file that can be run, which changes when its effect may. Code can load or obey any file beside it,
 * so only prose and pictures that no command names are left out.
 */
export function footprintOf(
  { capabilities, entry, settings, format }: Plugin,
  files: PluginFiles,
): Map<string, string> {
  const starting = capabilities.filter(({ kind }) => !STARTS_NOTHING.has(kind));
  // How an option is declared decides where its value may go, and the order of SuperQode's rules decides which counts.
  const hasRules = format === "superqode" && capabilities.some(({ kind }) => kind === "permission");
  if (starting.length === 0 && settings.length === 0 && !hasRules) return new Map();
  const details = starting.map(({ detail }) => detail).join("\n");
  const named = new Set(details.split(/[\s"'`;|&()<>=:,/]+/));
  const unreadable = new Set(starting.filter(({ kind }) => kind === "unreadable").map(({ file }) => file));
  const isNamed = (name: string): boolean => named.has(name) || (/[^\w.-]/.test(name) && details.includes(name));

  const footprint = new Map([[ENTRY_FILE, behaviourOf(entry)]]);
  for (const { path, hash, executable } of files.values()) {
    const isPointedAt = unreadable.has(path) || isNamed(splitPath(path)[1]);
    const isManifest = MANIFESTS.has(path) && !isPointedAt;
    if (isManifest) footprint.set(path, behaviourOf(peek(files, path).value ?? hash));
    else if (isPointedAt || !(PROSE.test(path) || MARKETPLACE_FILES.includes(path)))
      footprint.set(path, `${footprint.get(path) ?? ""}${hash} ${executable}`);
  }
  return footprint;
}

function behaviourOf(declaration: unknown): string {
  const fields = isObject(declaration) ? Object.entries(declaration).filter(([key]) => !INERT_FIELDS.has(key)) : null;
  return canonicalize(fields ? Object.fromEntries(fields) : declaration) ?? "";
}
