import { posix } from "node:path";
import type { Diagnostics, Place } from "../diagnostics.ts";
import { JsonNode } from "../json/json-node.ts";
import { parseJson } from "../json/parse-json.ts";
import { enforceLimit } from "../limits.ts";
import type { Capability } from "../model.ts";
import { compareText, quote } from "../text.ts";
import type { PluginFile, PluginFiles } from "../tree/files.ts";
import { joinPath, normalizePath, pathKey } from "../tree/paths.ts";
import { MANIFEST_FILES } from "./fields.ts";

export interface PluginInput {
  name: string;
  files: PluginFiles;
  entry: JsonNode;
  /** The plugin's folder in its repository, for diagnostics. */
  folder: string;
  diagnostics: Diagnostics;
}

/**
 * One pass over a plugin: its files and declarations, and what has been found in them so far. Paths are looked up in
 * any letter case, because a host on macOS would run `Hooks/hooks.json` too.
 */
export class Reading {
  readonly name: string;
  readonly files: PluginFiles;
  readonly entry: JsonNode;
  readonly diagnostics: Diagnostics;
  /** Does not exist when the plugin has none. */
  readonly manifest: JsonNode;
  readonly capabilities: Capability[] = [];
  private readonly folder: string;
  private readonly folders = new Map<string, Set<string>>();
  private readonly filesByKey = new Map<string, PluginFile>();

  constructor({ name, files, entry, folder, diagnostics }: PluginInput) {
    this.name = name;
    this.files = files;
    this.entry = entry;
    this.folder = folder;
    this.diagnostics = diagnostics;
    for (const file of files.values()) {
      this.filesByKey.set(pathKey(file.path), file);
      this.index(file.path);
    }
    const manifest = MANIFEST_FILES.find((path) => this.file(path));
    this.manifest = (manifest && this.json(manifest, "error")) || JsonNode.of(undefined, "");
  }

  file(path: string): PluginFile | undefined {
    return this.filesByKey.get(pathKey(path));
  }

  placeOf(path: string): Place {
    return { file: joinPath(this.folder, path) };
  }

  /** The paths of the files and folders directly in a folder, sorted. */
  children(folder: string): string[] {
    return [...(this.folders.get(pathKey(folder)) ?? [])].toSorted(compareText);
  }

  /** What the manifest and then the entry say under one key. */
  declared(key: string): JsonNode[] {
    return [this.manifest, this.entry].flatMap((owner) => owner.get(key).items());
  }

  /** Parses a file if it is there. One that cannot be read might have declared anything, so it is listed. */
  json(wanted: string, severity: "error" | "warning" = "warning"): JsonNode | null {
    const file = this.file(wanted);
    if (!file) return null;
    const { path } = file;
    const shownAs = joinPath(this.folder, path);
    try {
      enforceLimit("manifestBytes", file.bytes.length, shownAs);
      return parseJson(file.bytes, path, shownAs);
    } catch (error) {
      this.diagnostics.caught(severity, error, this.placeOf(path));
      this.unreadable(path, "The file cannot be read as JSON.");
      return null;
    }
  }

  unreadable(file: string, detail: string): void {
    this.capabilities.push({ kind: "unreadable", detail, file });
  }

  /** The file or folder that a declared path names, or null with a warning. */
  resolve(node: JsonNode): string | null {
    const path = normalizePath((node.text ?? "").replace(/^\$\{\w*PLUGIN_ROOT\}/, "."));
    if (path !== null && (this.file(path) || this.folders.has(pathKey(path)))) return this.file(path)?.path ?? path;
    const [code, fault] =
      path === null ? ["path-outside", "leaves the plugin"] : ["path-missing", "is not in the plugin"];
    const hint = "Give a path from the plugin's folder to something inside it.";
    this.diagnostics.warn(code, `${quote(node.value)} ${fault}, and is ignored.`, hint, node.place);
    return null;
  }

  /** The configurations under one key: the default file, then each named file or inline object. */
  configurations(defaultFile: string, nodes: JsonNode[]): JsonNode[] {
    const parts = new Set([
      defaultFile,
      ...nodes.map((node) => (typeof node.value === "string" ? this.resolve(node) : node)),
    ]);
    return [...parts].flatMap((part) => (typeof part === "string" ? this.json(part) : part) ?? []);
  }

  private index(path: string): void {
    const parent = path.includes("/") ? posix.dirname(path) : "";
    const siblings = this.folders.get(pathKey(parent));
    if (siblings) return void siblings.add(path);
    this.folders.set(pathKey(parent), new Set([path]));
    if (parent !== "") this.index(parent);
  }
}
