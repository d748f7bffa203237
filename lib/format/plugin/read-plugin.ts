import { releaseHash } from "../digest.ts";
import { PlugportError } from "../errors.ts";
import { enforceLimit } from "../limits.ts";
import { CAPABILITY_KINDS } from "../model.ts";
import type {
  Assessment,
  Capability,
  Dependency,
  Format,
  JsonObject,
  Listing,
  ReleaseIdentity,
  Setting,
} from "../model.ts";
import { compareText } from "../text.ts";
import { indexFiles } from "../tree/file-index.ts";
import { digestOf } from "../tree/files.ts";
import { readDeclaredVersion, readDependencies, readListing } from "./declarations.ts";
import { BEHAVIOUR_FIELDS } from "./fields.ts";
import type { Parts } from "./formats/parts.ts";
import { READERS } from "./formats/readers.ts";
import { isUnreadableHooks } from "./guarded.ts";
import { warnOfMisplaced } from "./misplaced.ts";
import { runnableFiles } from "./other-capabilities.ts";
import { readForOtherHosts } from "./other-readings.ts";
import { packageCapabilities } from "./packages.ts";
import { loadableCapabilities } from "./prompts.ts";
import { Reading, type PluginInput } from "./reading.ts";
import { readSettings } from "./settings.ts";
import { estimateTokens } from "./tokens.ts";

export interface Plugin extends ReleaseIdentity, Parts, Omit<Assessment, "findings"> {
  name: string;
  release: string;
  listing: Listing;
  /** The one that it was read by, or "" if it has none. */
  manifestFile: string;
  manifest: unknown;
  readme: string | null;
  dependencies: Dependency[];
  capabilities: Capability[];
  settings: Setting[];
  /** Declarations of hooks that cannot be read. */
  hookFaults: Capability[];
}

/** Turns files and their entry into a plugin, running none of it. Null when the diagnostics hold an error. */
export function readPlugin(input: PluginInput, format: Format): Plugin | null {
  const { name, files, diagnostics } = input;
  if (files.size === 0) throw new PlugportError("empty-plugin", "The plugin has no files.", "Commit its files.");
  const reader = READERS[format];
  const reading = new Reading(
    input,
    input.manifestFile ?? reader.manifests.find((path) => indexFiles(files).file(path)),
  );
  if (diagnostics.failed) return null;
  reader.check(reading);
  const declaredVersion = readDeclaredVersion(reading, input.packageVersion);
  const dependencies = readDependencies(reading);

  // Reading goes on after an error, so that one run shows a publisher all that is wrong.
  const identity: ReleaseIdentity = { digest: digestOf(files), declaredVersion, format, entry: behaviourOf(reading) };
  const parts = reader.read(reading);
  const { components } = parts;
  const packages = packageCapabilities(reading);
  const elsewhere = readForOtherHosts(input, reading, format);
  const declared = [...reading.capabilities, ...elsewhere.capabilities.flat()];
  const loadable = loadableCapabilities(files);
  const capabilities = [...declared, ...elsewhere.byLayoutAlone, ...packages, ...loadable, ...runnableFiles(files)];
  // Each reading is checked by itself first, since sorting what they repeat would take far more than the files hold.
  for (const each of [reading.capabilities, ...elsewhere.capabilities, elsewhere.byLayoutAlone, loadable])
    enforceLimit("declaredCharacters", textLength(each), "The plugin");
  const unique = inStableOrder(capabilities);
  enforceLimit("declaredCharacters", textLength([unique, components]), "The plugin");
  const found: { file: string }[] = [...Object.values(components).flat(), ...declared];
  if (format === "claude")
    warnOfMisplaced(
      reading,
      found.map(({ file }) => file),
    );
  if (diagnostics.failed) return null;
  return {
    ...identity,
    ...parts,
    name,
    release: releaseHash(identity),
    listing: readListing(reading),
    manifestFile: reading.manifest.file,
    manifest: reading.manifest.value,
    readme:
      reading.children("").find((path) => /^readme(\.md|\.markdown|\.txt)?$/i.test(path) && files.has(path)) ?? null,
    dependencies,
    capabilities: unique,
    settings: readSettings(reading),
    tokens: estimateTokens(name, parts),
    hosts: [...parts.hosts, ...elsewhere.hosts],
    hookFaults: reading.capabilities.filter(isUnreadableHooks),
  };
}

/** A small file can say much: one long matcher is repeated for each of its handlers. */
function textLength(value: unknown): number {
  if (typeof value === "string") return value.length;
  if (typeof value !== "object" || value === null) return 0;
  return Object.values(value).reduce((sum: number, part) => sum + textLength(part), 0);
}

function behaviourOf({ entry }: Reading): JsonObject {
  const fields = BEHAVIOUR_FIELDS.filter((key) => entry.get(key).exists).map((key) => [key, entry.get(key).value]);
  // As the host will receive it: a number too large for JSON has become null by then.
  const behaviour: JsonObject = JSON.parse(JSON.stringify(Object.fromEntries(fields)));
  return behaviour;
}

function inStableOrder(capabilities: Capability[]): Capability[] {
  const keyOf = ({ kind, file, label, detail }: Capability): string =>
    [String(CAPABILITY_KINDS.indexOf(kind)).padStart(2, "0"), file, label, detail].join("\0");
  const modules = new Set(capabilities.filter(({ kind }) => kind === "module").map(({ detail }) => detail));
  const listed = capabilities.filter(({ kind, detail }) => kind !== "script" || !modules.has(detail));
  const unique = new Map(listed.map((capability) => [keyOf(capability), capability]));
  return [...unique].toSorted(([a], [b]) => compareText(a, b)).map(([, capability]) => capability);
}
