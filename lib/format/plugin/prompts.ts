import { Diagnostics } from "../diagnostics.ts";
import { isObject, JsonNode } from "../json/json-node.ts";
import type { Capability } from "../model.ts";
import { remembered } from "../remembered.ts";
import type { PluginFiles } from "../tree/files.ts";
import { promptCapabilities } from "./prompt-capabilities.ts";
import { nameFromPath, readInlinePrompt, readPromptFile, type Prompt } from "./read-prompt.ts";
import { Reading } from "./reading.ts";
import { skillFiles } from "./skills.ts";

export type Prompts = Record<"skills" | "commands" | "agents" | "outputStyles" | "rules", Prompt[]>;

/** Markdown that some host may load as a prompt, whether or not this one does. */
const LOADABLE = /^(com\.github\.copilot\/)?(commands|agents)\/.*\.md$|(^|\/)SKILL\.md$/i;

/** Worked out once for all the entries that share a folder. A file that is no component gets no diagnostics. */
export const loadableCapabilities = remembered((files: PluginFiles): Capability[] => {
  const input = { name: "", files, entry: JsonNode.of({}, ""), folder: "", diagnostics: new Diagnostics() };
  const reading = new Reading(input, undefined);
  for (const path of files.keys()) if (LOADABLE.test(path)) readPromptFile(reading, path);
  return reading.capabilities;
});

export function readPrompts(reading: Reading): Prompts {
  const loaded = new Map<string, Prompt>();
  const load = (path: string): Prompt => {
    const prompt = loaded.get(path) ?? readPromptFile(reading, path);
    loaded.set(path, prompt);
    return prompt;
  };
  const walked = new Set<string>();
  // Their subfolders hold no components, but some hosts load them.
  const loadAllUnder = (path: string): void => {
    if (isPromptFile(reading, path)) load(path);
    else if (!walked.has(path)) reading.children(path).forEach(loadAllUnder);
    walked.add(path);
  };
  const inFolders = (key: string, defaultFolder: string): Prompt[] => {
    const places = placesOf(reading, key, defaultFolder);
    places.forEach(loadAllUnder);
    return promptFilesIn(reading, places).map(load);
  };
  const prompts = {
    skills: skillFiles(reading).map(load),
    commands: [
      ...inFolders("commands", "commands").map((command) => ({
        ...command,
        name: nameFromPath(reading, command.file),
      })),
      ...namedCommands(reading, load),
    ],
    agents: inFolders("agents", "agents"),
    outputStyles: inFolders("outputStyles", "output-styles"),
    rules: reading.layout.hasRules ? inFolders("rules", "rules") : [],
  };
  return prompts;
}

export function promptFilesIn(reading: Reading, places: string[]): string[] {
  const files = places.flatMap((path) => (reading.files.has(path) ? [path] : reading.children(path)));
  return [...new Set(files)].filter((path) => isPromptFile(reading, path));
}

function isPromptFile({ layout, files }: Reading, path: string): boolean {
  return layout.prompt.test(path) && files.has(path);
}

/** A manifest's list replaces the default folder. An entry's adds to the manifest's, or stands in for it. */
export function placesOf(reading: Reading, key: string, defaultFolder: string): string[] {
  const replacesDefault = (reading.manifest.exists ? reading.manifest : reading.entry).get(key).exists;
  const declared = reading.declared(key).flatMap((node) => (isObject(node.value) ? null : reading.resolve(node)) ?? []);
  const defaults = [defaultFolder, ...reading.layout.namespaces.map((folder) => `${folder}/${defaultFolder}`)];
  // A namespace's folder is often a copy of the usual one, for one host.
  const usual = defaults.filter((folder) => reading.children(folder).length > 0).slice(0, 1);
  return [...new Set([...(replacesDefault ? [] : usual), ...declared])];
}

/** Commands given as a map from name to `source` or `content`. */
function namedCommands(reading: Reading, load: (file: string) => Prompt): Prompt[] {
  const commands = reading.declared("commands").flatMap((node) => node.entries());
  return commands.flatMap(([name, command]) => {
    const content = command.get("content").text;
    const file = content === null ? reading.resolve(command.get("source")) : null;
    const prompt = content === null ? file && load(file) : readInlinePrompt(reading, command.get("content"));
    if (!prompt) return [];
    reading.capabilities.push(...promptCapabilities(reading, command, []));
    return [{ ...prompt, name, description: command.get("description").text ?? prompt.description }];
  });
}
