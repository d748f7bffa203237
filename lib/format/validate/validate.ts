import { attempt } from "../attempt.ts";
import { Diagnostics } from "../diagnostics.ts";
import { isName, NAME_HINT, nameKey } from "../identity.ts";
import type { JsonNode } from "../json/json-node.ts";
import { CLAUDE_MARKETPLACE } from "../marketplace/locations.ts";
import type { EntryResult } from "../marketplace/read-entry.ts";
import type { MarketplaceFile } from "../marketplace/read-marketplace.ts";
import type { Assessment, Capability, Components, Dependency, Diagnostic, Format } from "../model.ts";
import { reportInexact } from "../plugin/declarations.ts";
import { noParts } from "../plugin/formats/parts.ts";
import type { EntryStatus } from "../reports.ts";
import { formatSource } from "../source.ts";
import { didYouMean } from "../suggest.ts";
import { quote } from "../text.ts";
import type { Tree } from "../tree/tree.ts";
import { exactVersion } from "../version.ts";
import { readSubject } from "./read-subject.ts";
import { isReservedByClaude, warnOfReserved } from "./reserved-names.ts";
import { checkVersionMoved } from "./since.ts";
import type { Subject } from "./subject.ts";

export interface ValidatedPlugin extends Assessment {
  name: string;
  status: EntryStatus;
  /** Its folder in the tree, or where its entry points. */
  source: string | null;
  /** The marketplace file that holds its entry. */
  listedIn: string | null;
  format: Format | null;
  declaredVersion: string | null;
  digest: string | null;
  release: string | null;
  dependencies: Dependency[];
  capabilities: Capability[];
  components: Components;
}

export interface Validation {
  ok: boolean;
  /** Null when a plugin was checked by itself. */
  marketplace: string | null;
  diagnostics: (Required<Omit<Diagnostic, "found">> & { found: string | null; plugin: string | null })[];
  plugins: ValidatedPlugin[];
}

export interface ValidateOptions {
  strict: boolean;
  since?: { ref: string; tree: Tree; crlfOnlyHere: Set<string> };
}

const MOST_GUESSES = 2000;

/** Reads as a registry would, but fetches nothing. Paths in the answer are the tree's. */
export async function validate(
  tree: Tree,
  start: string,
  subject: Subject,
  { strict, since }: ValidateOptions,
): Promise<Validation> {
  const { marketplace, ...contents } = await readSubject(tree, start, subject);
  const then = since && (await attempt(() => readSubject(since.tree, start, subject)));
  const earlier = new Map(then && !(then instanceof Error) ? then.plugins.map((plugin) => [plugin.key, plugin]) : []);
  const listed = new Set(contents.plugins.map(({ key }) => key));
  // By what they say, since entries that share a folder repeat its faults.
  const diagnostics = new Map<string, Validation["diagnostics"][number]>();
  const note = (found: Diagnostic[], plugin: string | null, file: string): void => {
    for (const diagnostic of found) {
      const { severity, code, message, hint, line = 1, column = 1 } = diagnostic;
      const full = {
        severity,
        code,
        message,
        hint,
        file: diagnostic.file ?? file,
        line,
        column,
        found: diagnostic.found ?? null,
      };
      const key = JSON.stringify(full);
      if (!diagnostics.has(key)) diagnostics.set(key, { ...full, plugin });
    }
  };
  note([...contents.diagnostics, ...(marketplace ? checkName(marketplace) : [])], null, start || ".");

  const plugins: ValidatedPlugin[] = [];
  for (const { key, entry, listedIn, read } of contents.plugins) {
    const result = await read();
    const found = [
      ...result.diagnostics,
      ...(entry && marketplace ? checkInMarketplace(result, entry, marketplace, listed) : []),
    ];
    const before = result.status === "ok" ? await earlier.get(key)?.read() : undefined;
    if (since && result.status === "ok" && before?.status === "ok")
      found.push(...checkVersionMoved(result, before, { ...since, entry }));
    if (found.length > 0) note(found, result.name, listedIn ?? (start || "."));
    plugins.push({ ...describe(result), listedIn });
  }
  const all = [...diagnostics.values()];
  const ok = !all.some(({ severity }) => strict || severity === "error");
  return { ok, marketplace: marketplace && (marketplace.name ?? ""), diagnostics: all, plugins };
}

function checkName({ name, namePlace }: MarketplaceFile): Diagnostic[] {
  if (name !== null && isName(name)) return [];
  const message = name === null ? "The marketplace has no name." : `${quote(name)} cannot be a marketplace's name.`;
  return [{ severity: "error", code: "invalid-name", message, hint: NAME_HINT, ...namePlace() }];
}

function checkInMarketplace(
  result: EntryResult,
  entry: JsonNode,
  { name }: MarketplaceFile,
  listed: Set<string>,
): Diagnostic[] {
  const diagnostics = new Diagnostics();
  if (isReservedByClaude(result.name) && entry.place.file?.endsWith(CLAUDE_MARKETPLACE))
    warnOfReserved(result.name, entry.get("name").place, diagnostics);
  if (result.status === "remote") {
    const version = entry.get("version");
    if (version.exists && exactVersion(version.text ?? "") === null) reportInexact(version, diagnostics);
    const { source } = result;
    if ((source.kind === "git" ? source.url : source.registry)?.startsWith("http:")) {
      const message = "A registry fetches over plain http only from hosts that its operator names.";
      diagnostics.warn("source-not-https", message, "Give the https address.", entry.get("source").place);
    }
  }
  for (const dependency of result.status === "ok" ? result.plugin.dependencies : []) {
    const isOwn = nameKey(dependency.marketplace ?? name ?? "") === nameKey(name ?? "");
    if (!isOwn || listed.has(nameKey(dependency.name))) continue;
    const message = `${result.name} depends on ${quote(dependency.name)}, which this marketplace does not list.`;
    const hint = didYouMean(
      dependency.name,
      listed.size > MOST_GUESSES ? [] : listed,
      'List it, or write "name@marketplace".',
    );
    diagnostics.warn("dependency-missing", message, hint, entry.get("name").place);
  }
  return diagnostics.list;
}

function describe(result: EntryResult): Omit<ValidatedPlugin, "listedIn"> {
  const { name, status } = result;
  if (result.status === "ok") {
    const { format, declaredVersion, digest, release, dependencies, capabilities, components, tokens, hosts } =
      result.plugin;
    const read = { format, declaredVersion, digest, release, dependencies, capabilities, components };
    return { name, status, source: result.folder, ...read, findings: result.findings, tokens, hosts };
  }
  const source = result.status === "remote" ? formatSource(result.source) : null;
  const unread = {
    format: null,
    declaredVersion: null,
    digest: null,
    release: null,
    dependencies: [],
    capabilities: [],
  };
  return { name, status, source, ...unread, components: noParts().components, findings: [], tokens: 0, hosts: [] };
}
