import { Diagnostics } from "../diagnostics.ts";
import { releaseHash } from "../digest.ts";
import { PlugportError } from "../errors.ts";
import { nameKey } from "../identity.ts";
import { validateManifest } from "../json/validators.js";
import { enforceLimit } from "../limits.ts";
import { CAPABILITY_KINDS } from "../model.ts";
import type {
  Capability,
  Components,
  Dependency,
  JsonObject,
  Listing,
  PromptSummary,
  ReleaseIdentity,
} from "../model.ts";
import { compareText, quote } from "../text.ts";
import { indexFiles } from "../tree/file-index.ts";
import { digestOf } from "../tree/files.ts";
import { checkFields } from "./check-fields.ts";
import { readDeclaredVersion, readDependencies, readListing } from "./declarations.ts";
import { BEHAVIOUR_FIELDS, MANIFEST_FILES } from "./fields.ts";
import { isUnreadableHooks, readHooks, type Hook } from "./hooks.ts";
import { warnOfMisplaced } from "./misplaced.ts";
import { otherCapabilities, runnableFiles } from "./other-capabilities.ts";
import { readPrompts, type Prompts } from "./prompts.ts";
import { Reading, type PluginInput } from "./reading.ts";
import { readServers } from "./servers.ts";

/** Raise this when the same files would be read differently, so that registries read their sources again. */
export const READER_REVISION = 1;

export interface Plugin extends ReleaseIdentity {
  name: string;
  release: string;
  listing: Listing;
  readme: string | null;
  dependencies: Dependency[];
  components: Components;
  capabilities: Capability[];
  prompts: Prompts;
  hooks: Hook[];
  /** Declarations of hooks that cannot be read. */
  hookFaults: Capability[];
}

/** Turns files and their entry into a plugin, running none of it. Null when the diagnostics hold an error. */
export function readPlugin(input: PluginInput): Plugin | null {
  if (input.files.size === 0) throw new PlugportError("empty-plugin", "The plugin has no files.", "Commit its files.");
  const [manifestFile, ...otherManifests] = MANIFEST_FILES.filter((path) => indexFiles(input.files).file(path));
  const reading = new Reading(input, manifestFile);
  const { name, files, diagnostics } = reading;
  if (diagnostics.failed) return null;
  checkManifest(reading);
  const declaredVersion = readDeclaredVersion(reading);
  const dependencies = readDependencies(reading);
  if (diagnostics.failed) return null;

  const identity: ReleaseIdentity = {
    digest: digestOf(files),
    declaredVersion,
    format: "claude",
    entry: behaviourOf(reading),
  };
  const { prompts, hooks, components } = readComponents(reading);
  // Another host goes by another manifest, and what that one starts must be listed too.
  const elsewhere = otherManifests.flatMap((file) => {
    const other = new Reading({ ...input, diagnostics: new Diagnostics() }, file);
    readComponents(other);
    return other.capabilities;
  });
  const capabilities = [...reading.capabilities, ...elsewhere, ...runnableFiles(files)];
  enforceLimit("declaredCharacters", textLength([capabilities, components]), "The plugin");
  const found: { file: string }[] = [...Object.values(components).flat(), ...reading.capabilities, ...elsewhere];
  warnOfMisplaced(
    reading,
    found.map(({ file }) => file),
  );
  return {
    ...identity,
    name,
    release: releaseHash(identity),
    listing: readListing(reading),
    readme:
      reading.children("").find((path) => /^readme(\.md|\.markdown|\.txt)?$/i.test(path) && files.has(path)) ?? null,
    dependencies,
    components,
    capabilities: inStableOrder(capabilities),
    prompts,
    hooks,
    hookFaults: reading.capabilities.filter(isUnreadableHooks),
  };
}

/** Leaves their capabilities in the reading. */
function readComponents(reading: Reading): Pick<Plugin, "prompts" | "hooks" | "components"> {
  const prompts = readPrompts(reading);
  const hooks = readHooks(reading);
  const components: Components = {
    skills: prompts.skills.map(summarize),
    commands: prompts.commands.map(summarize),
    agents: prompts.agents.map(summarize),
    outputStyles: prompts.outputStyles.map(summarize),
    hooks: hooks.map(({ event, matcher, type, file }) => ({ event, matcher, type, file })),
    mcpServers: readServers(reading, "mcp"),
    lspServers: readServers(reading, "lsp"),
  };
  for (const capability of otherCapabilities(reading)) reading.capabilities.push(capability);
  return { prompts, hooks, components };
}

/** A small file can say much: one long matcher is repeated for each of its handlers. */
function textLength(value: unknown): number {
  if (typeof value === "string") return value.length;
  if (typeof value !== "object" || value === null) return 0;
  return Object.values(value).reduce((sum: number, part) => sum + textLength(part), 0);
}

function checkManifest({ manifest, name, diagnostics }: Reading): void {
  if (manifest.value === undefined) return;
  checkFields(validateManifest, manifest, diagnostics);
  const own = manifest.get("name");
  if (own.text && nameKey(own.text) !== nameKey(name)) {
    const message = `The manifest says ${quote(own.text)}, but the entry's name ${quote(name)} counts.`;
    diagnostics.warn("name-mismatch", message, "Use one name in both.", own.place);
  }
}

function behaviourOf({ entry }: Reading): JsonObject {
  const fields = BEHAVIOUR_FIELDS.filter((key) => entry.get(key).exists).map((key) => [key, entry.get(key).value]);
  // As the host will receive it: a number too large for JSON has become null by then.
  const behaviour: JsonObject = JSON.parse(JSON.stringify(Object.fromEntries(fields)));
  return behaviour;
}

function summarize({ name, description, file }: PromptSummary): PromptSummary {
  return { name, description, file };
}

function inStableOrder(capabilities: Capability[]): Capability[] {
  const keyOf = ({ kind, file, label, detail }: Capability): string =>
    [String(CAPABILITY_KINDS.indexOf(kind)).padStart(2, "0"), file, label, detail].join("\0");
  const unique = new Map(capabilities.map((capability) => [keyOf(capability), capability]));
  return [...unique].toSorted(([a], [b]) => compareText(a, b)).map(([, capability]) => capability);
}
