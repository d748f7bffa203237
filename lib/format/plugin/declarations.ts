import validRange from "semver/ranges/valid.js";
import type { Diagnostics } from "../diagnostics.ts";
import { isName, nameKey } from "../identity.ts";
import type { JsonNode } from "../json/json-node.ts";
import type { Dependency, Listing } from "../model.ts";
import { quote, truncate } from "../text.ts";
import { exactVersion } from "../version.ts";
import type { Reading } from "./reading.ts";

const VERSION_HINT = 'Write one exact version, such as "version": "1.2.0".';

/** The manifest's version, else the entry's, else that of the npm package that it came in. */
export function readDeclaredVersion(
  { manifest, entry, diagnostics }: Reading,
  packageVersion?: string | null,
): string | null {
  const [node, overruled] = [manifest.get("version"), entry.get("version")].filter((candidate) => candidate.exists);
  if (!node && packageVersion) return packageVersion;
  if (!node) {
    const severity = manifest.file.startsWith(".kairo-plugin/") ? "error" : "warning";
    diagnostics.add(
      severity,
      "version-missing",
      "The plugin has no version.",
      VERSION_HINT,
      (manifest.exists ? manifest : entry).place,
    );
    return null;
  }
  const version = exactVersion(node.text ?? "");
  if (!version) {
    reportInexact(node, diagnostics);
    return null;
  }
  if (version !== node.text) {
    diagnostics.warn(
      "version-prefix",
      `${quote(node.text)} is read as ${quote(version)}.`,
      'Drop the "v".',
      node.place,
    );
  }
  if (overruled && exactVersion(overruled.text ?? "") !== version) {
    const message = `The entry says ${quote(overruled.value)}, but the manifest's ${quote(node.text)} counts.`;
    diagnostics.warn("version-mismatch", message, "Keep the version in the manifest alone.", overruled.place);
  }
  return version;
}

export function reportInexact(version: JsonNode, diagnostics: Diagnostics): void {
  diagnostics.error(
    "version-not-exact",
    `${quote(version.value)} is not an exact version.`,
    VERSION_HINT,
    version.place,
  );
}

export function readDependencies(reading: Reading): Dependency[] {
  const dependencies = new Map<string, Dependency>();
  // The `dependencies` of a package.json are npm's, not plugins.
  const owners = reading.manifest.file === "package.json" ? [reading.entry] : [reading.manifest, reading.entry];
  for (const node of owners.flatMap((owner) => owner.get("dependencies").items())) {
    const dependency = parseDependency(node);
    if (dependency) dependencies.set(nameKey(JSON.stringify(dependency)), dependency);
    else {
      const hint = 'Write "name", "name@marketplace" or { "name": "…", "version": "^1.2.0" }.';
      reading.diagnostics.error("invalid-dependency", `${quote(node.value)} is not a dependency.`, hint, node.place);
    }
  }
  return [...dependencies.values()];
}

function parseDependency(node: JsonNode): Dependency | null {
  const [id = "", ...suffixes] = (node.text ?? node.get("name").text ?? "").split("@");
  const [name = "", owner, ...extra] = id.split("/").toReversed();
  const rangeInText = validRange(suffixes.at(-1) || "none") ? suffixes.pop() : undefined;
  const marketplace = node.get("marketplace").text ?? owner ?? suffixes.pop() ?? null;
  const range = node.get("version").text ?? rangeInText ?? null;
  const namesFit =
    isName(name) && (marketplace === null || isName(marketplace)) && extra.length + suffixes.length === 0;
  return namesFit && (range === null || validRange(range)) ? { name, marketplace, range } : null;
}

/** The entry's display text wins over the manifest's. */
export function readListing({ manifest, entry }: Reading): Listing {
  const pick = (length: number, read: (owner: JsonNode) => string | null): string | null => {
    const text = read(entry) ?? read(manifest);
    return text && truncate(text, length);
  };
  const shown = (owner: JsonNode, key: string): string | null => owner.get("interface").get(key).text;
  const homepage = pick(2000, (owner) => owner.get("homepage").text);
  const keywords = [entry, manifest].flatMap((owner) => [
    ...owner.get("keywords").texts(),
    ...owner.get("tags").texts(),
  ]);
  return {
    description: pick(2000, (owner) => owner.get("description").text ?? shown(owner, "shortDescription")) ?? "",
    author: pick(
      200,
      (owner) => owner.get("author").get("name").text ?? owner.get("author").text ?? shown(owner, "developerName"),
    ),
    license: pick(100, (owner) => owner.get("license").text),
    homepage: homepage && /^https?:\/\//i.test(homepage) && URL.canParse(homepage) ? homepage : null,
    category: pick(60, (owner) => owner.get("category").text ?? shown(owner, "category"))?.toLowerCase() ?? null,
    keywords: [...new Set(keywords.map((keyword) => truncate(keyword.toLowerCase(), 60)))].slice(0, 50),
  };
}
