import { posix } from "node:path";
import type { Diagnostics, Place } from "../diagnostics.ts";
import { JsonNode } from "../json/json-node.ts";
import { parseJson } from "../json/parse-json.ts";
import { warnOfRepeatedKeys } from "../json/repeated-keys.ts";
import { enforceLimit } from "../limits.ts";
import type { Capability } from "../model.ts";
import { nearest } from "../suggest.ts";
import { quote } from "../text.ts";
import { indexFiles, type FileIndex } from "../tree/file-index.ts";
import type { PluginFile, PluginFiles } from "../tree/files.ts";
import { joinPath, normalizePath, splitPath } from "../tree/paths.ts";
import { layoutOf, type Layout } from "./layouts.ts";

export interface PluginInput {
  name: string;
  files: PluginFiles;
  entry: JsonNode;
  /** The plugin's folder in its repository, for diagnostics. */
  folder: string;
  /** The manifest to go by, where that is not the first that is there. */
  manifestFile?: string;
  /** The version of the npm package that it came in, which counts if nothing else gives one. */
  packageVersion?: string | null;
  diagnostics: Diagnostics;
}

const MOST_NEIGHBOURS = 1000;

/** One pass over a plugin, by one of its manifests: its files and declarations, and what has been found so far. */
export class Reading {
  readonly name: string;
  readonly files: PluginFiles;
  readonly entry: JsonNode;
  readonly diagnostics: Diagnostics;
  /** Does not exist when the plugin has none. */
  readonly manifest: JsonNode;
  readonly layout: Layout;
  readonly capabilities: Capability[] = [];
  private readonly folder: string;
  private readonly index: FileIndex;

  constructor(
    { name, files, entry, folder, diagnostics }: PluginInput,
    manifestFile: string | undefined,
    layout = layoutOf(manifestFile),
  ) {
    this.layout = layout;
    this.name = name;
    this.files = files;
    this.entry = entry;
    this.folder = folder;
    this.diagnostics = diagnostics;
    this.index = indexFiles(files);
    this.manifest = (manifestFile && this.json(manifestFile, { severity: "error" })) || JsonNode.of(undefined, "");
  }

  file(path: string): PluginFile | undefined {
    return this.index.file(path);
  }

  children(folder: string): readonly string[] {
    return this.index.children(folder);
  }

  placeOf(path: string): Place {
    return { file: joinPath(this.folder, path) };
  }

  /** What the manifest and then the entry say under one key. */
  declared(key: string): JsonNode[] {
    return [this.manifest, this.entry].flatMap((owner) => {
      const node = owner.get(key);
      if (!Array.isArray(node.get("paths").value)) return node.items();
      // Copilot also writes { paths, exclusive }.
      const hasMore = node.entries().some(([name]) => name !== "paths" && name !== "exclusive");
      return [...node.get("paths").items(), ...(hasMore ? [node] : [])];
    });
  }

  /** Parses a file if it is there. One that cannot be read might have declared anything, so it is listed. */
  json(wanted: string, fault: { severity?: "error"; label?: string } = {}): JsonNode | null {
    const file = this.file(wanted);
    if (!file) return null;
    const { path } = file;
    const shownAs = joinPath(this.folder, path);
    try {
      enforceLimit("manifestBytes", file.bytes.length, shownAs);
      const node = parseJson(file.bytes, path, shownAs);
      warnOfRepeatedKeys(node, this.diagnostics);
      return node;
    } catch (error) {
      this.diagnostics.caught(fault.severity ?? "warning", error, this.placeOf(path));
      this.unreadable(path, "The file cannot be read as JSON.", fault.label);
      return null;
    }
  }

  /** Warns of the keys that look like a slip for a known one. Hosts pass over them in silence. */
  warnOfMisspelt(node: JsonNode, known: readonly string[], mayBeSlip: (value: JsonNode) => boolean = () => true): void {
    for (const [key, value] of node.entries()) {
      const meant = known.includes(key) ? null : nearest(key, known);
      if (meant !== null && mayBeSlip(value) && !node.get(meant).exists)
        this.diagnostics.warn(
          "misspelt-key",
          `${quote(key)} is not a known key.`,
          `Did you mean ${quote(meant)}?`,
          value.keyPlace,
        );
    }
  }

  /** The label says what the file should have declared. */
  unreadable(file: string, detail: string, label?: string): void {
    this.capabilities.push({ kind: "unreadable", detail, file, ...(label && { label }) });
  }

  /** The file or folder that a declared path names, or null with a warning. */
  resolve(node: JsonNode): string | null {
    // The schema reports a value of another type.
    if (typeof node.value !== "string") return null;
    const written = node.value.replace(/^\s*\$\{\w*PLUGIN_ROOT\}/, ".");
    // Cursor allows a pattern for a folder's contents.
    const plain = this.file(written) ? written : written.replace(/\/\*[^]*$/, "");
    const path = normalizePath(plain) ?? normalizePath(plain, splitPath(node.file)[0]);
    // Other hosts take the path to the letter, stray spaces and backslashes included.
    const file = this.file(posix.normalize(written)) ?? (path === null ? undefined : this.file(path));
    if (file) return file.path;
    if (path !== null && this.children(path).length > 0) return path;
    const [code, fault] =
      path === null ? ["path-outside", "leaves the plugin"] : ["path-missing", "is not in the plugin"];
    const hint = this.missingPathHint(path ?? "", "Give a path from the plugin's folder to something inside it.");
    this.diagnostics.warn(code, `${quote(node.value)} ${fault}, and is ignored.`, hint, node.place);
    return null;
  }

  missingPathHint(path: string, otherwise: string): string {
    const neighbours = this.children(splitPath(path)[0]);
    const name =
      neighbours.length > MOST_NEIGHBOURS
        ? null
        : nearest(
            splitPath(path)[1],
            neighbours.map((each) => splitPath(each)[1]),
          );
    return name === null ? otherwise : `Did you mean ${quote(joinPath(splitPath(path)[0], name))}?`;
  }

  /** The configurations of one kind: the first default file that is there, then each named file or inline object. */
  configurations(label: string, defaultFiles: string[], nodes: JsonNode[]): JsonNode[] {
    const named = nodes.flatMap((node) => (typeof node.value === "string" ? this.namedFile(node, label) : node) ?? []);
    const parts = new Set([...defaultFiles.flatMap((path) => this.file(path)?.path ?? []).slice(0, 1), ...named]);
    return [...parts].flatMap((part) => (typeof part === "string" ? this.json(part, { label }) : part) ?? []);
  }

  private namedFile(node: JsonNode, label: string): string | null {
    const path = this.resolve(node);
    if (path !== null && this.file(path)) return path;
    const message = `${quote(node.value)} is not a file in the plugin.`;
    if (path !== null) this.diagnostics.warn("path-not-file", message, "Name the JSON file itself.", node.place);
    this.unreadable(node.file, message, label);
    return null;
  }
}
