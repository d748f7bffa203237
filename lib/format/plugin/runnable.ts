import type { Capability, Diagnostic, PromptSummary, Setting, Dependency, Format, JsonObject } from "../model.ts";
import { decodeText } from "../text.ts";
import type { PluginFiles } from "../tree/files.ts";
import { guardedBy, guardedByText, type Guarded } from "./guarded.ts";
import type { Plugin } from "./read-plugin.ts";
import { isLoadable } from "./loadable.ts";

export interface RunnablePrompt extends PromptSummary {
  frontMatter: JsonObject;
  /** Its place among the bodies. */
  at: number;
}

/** What it takes to run a plugin, as plain data that can be kept. */
export interface RunnableRecord {
  name: string;
  format: Format;
  manifest: unknown;
  manifestFile: string;
  dependencies: Dependency[];
  capabilities: Capability[];
  settings: Setting[];
  prompts: Record<"skills" | "commands" | "agents" | "outputStyles", RunnablePrompt[]>;
  hooks: { event: string; matcher: string | null; type: string; action: unknown }[];
  hookFaults: Capability[];
  servers: { name: string; declaration: unknown }[];
  themes: string[];
  /** The names that its SuperQode entries are switched by, in the manifest's order. */
  entryNames: Record<"tools" | "commands" | "providers", string[]>;
  guarded: Guarded[];
  /** The reader's warnings that a part of it cannot work. */
  faults: Diagnostic[];
}

export interface Runnable extends RunnableRecord {
  /** Most prompts are never used, and their text is most of a plugin. */
  bodies: () => string[];
}

export function runnableOf(loaded: { plugin: Plugin; files: PluginFiles; warnings: Diagnostic[] }): Runnable {
  const { plugin, files, warnings } = loaded;
  const { name, format, manifest, manifestFile, dependencies, capabilities, settings, hookFaults, themes } = plugin;
  const bodies: string[] = [];
  const prompts = (kind: keyof RunnableRecord["prompts"]): RunnablePrompt[] =>
    plugin.prompts[kind].map(({ body, ...prompt }) => ({ ...prompt, at: bodies.push(body) - 1 }));
  const names = (kind: keyof RunnableRecord["entryNames"]): string[] =>
    format === "superqode" ? plugin.components[kind].map((each) => each.name) : [];
  const code =
    format === "kodine" || format === "downcity" ? [...files.values()].filter(({ path }) => isLoadable(path)) : null;
  return {
    name,
    format,
    manifest: format === "claude" ? null : manifest,
    manifestFile,
    dependencies,
    capabilities,
    settings,
    prompts: {
      skills: prompts("skills"),
      commands: prompts("commands"),
      agents: prompts("agents"),
      outputStyles: prompts("outputStyles"),
    },
    hooks: plugin.hooks.map(({ event, matcher, type, action }) => ({ event, matcher, type, action: action.value })),
    hookFaults,
    servers: Array.from(plugin.servers, ([server, { value }]) => ({ name: server, declaration: value })),
    themes,
    entryNames: { tools: names("tools"), commands: names("commands"), providers: names("providers") },
    guarded: code ? [...new Set(code.flatMap(({ bytes }) => guardedByText(decodeText(bytes))))] : guardedBy(plugin),
    faults: warnings.filter(({ code: each }) => /^script-(missing|not-executable)$/.test(each) && format === "claude"),
    bodies: () => bodies,
  };
}
