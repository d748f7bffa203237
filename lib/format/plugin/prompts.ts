import { posix } from "node:path";
import { isObject, JsonNode } from "../json/json-node.ts";
import { limitError } from "../limits.ts";
import { MARKETPLACE_FILES } from "../marketplace/locations.ts";
import type { JsonObject, PromptSummary } from "../model.ts";
import { remembered } from "../remembered.ts";
import { decodeText, quote, truncate } from "../text.ts";
import type { PluginFile, PluginFiles } from "../tree/files.ts";
import { joinPath } from "../tree/paths.ts";
import { promptCapabilities } from "./prompt-capabilities.ts";
import { scanPrompt, type PromptText } from "./prompt-text.ts";
import type { Reading } from "./reading.ts";

export interface Prompt extends PromptSummary {
  frontMatter: JsonObject;
  body: string;
}

export type Prompts = Record<"skills" | "commands" | "agents" | "outputStyles", Prompt[]>;

/** Markdown that some host may load as a prompt, whether or not this one does. */
const LOADABLE = /^(commands|agents)\/.*\.md$|(^|\/)SKILL\.md$/i;

const loadablePaths = remembered((files: PluginFiles) => [...files.keys()].filter((path) => LOADABLE.test(path)));
const scanFile = remembered((file: PluginFile) => scanPrompt(decodeText(file.bytes)));

export function readPrompts(reading: Reading): Prompts {
  const loaded = new Map<string, Prompt>();
  const load = (path: string): Prompt => {
    const file = reading.files.get(path);
    const prompt = loaded.get(path) ?? readPrompt(reading, path, file ? scanFile(file) : scanPrompt(""));
    loaded.set(path, prompt);
    return prompt;
  };
  const isMarkdown = (path: string): boolean => /\.md$/i.test(path) && reading.files.has(path);
  const walked = new Set<string>();
  // Their subfolders hold no components, but some hosts load them.
  const loadAllUnder = (path: string): void => {
    if (isMarkdown(path)) load(path);
    else if (!walked.has(path)) reading.children(path).forEach(loadAllUnder);
    walked.add(path);
  };
  const inFolders = (key: string, defaultFolder: string): Prompt[] => {
    const places = placesOf(reading, key, defaultFolder);
    places.forEach(loadAllUnder);
    const files = places.flatMap((path) => (reading.files.has(path) ? [path] : reading.children(path)));
    return [...new Set(files)].filter(isMarkdown).map(load);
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
  };
  loadablePaths(reading.files).forEach(load);
  return prompts;
}

function skillFiles(reading: Reading): string[] {
  const skillIn = (folder: string): string[] =>
    reading
      .children(folder)
      .filter((path) => posix.basename(path).toLowerCase() === "skill.md" && reading.files.has(path))
      .slice(0, 1);
  const skillsAt = (path: string): string[] => {
    if (reading.files.has(path)) return [path];
    const own = skillIn(path);
    return own.length > 0 ? own : reading.children(path).flatMap(skillIn);
  };
  const usualFolders = reading.children("skills").length > 0 ? reading.children("skills") : [""];
  // Entries that share a marketplace's root each pick their own skills out of it.
  const picked = reading.entry.get("skills").exists && MARKETPLACE_FILES.some((path) => reading.files.has(path));
  const declared = picked ? reading.entry.get("skills").items() : reading.declared("skills");
  const paths = new Set(declared.flatMap((node) => reading.resolve(node) ?? []));
  return [...new Set([...(picked ? [] : usualFolders.flatMap(skillIn)), ...[...paths].flatMap(skillsAt)])];
}

/** A manifest's list replaces the default folder. An entry's adds to the manifest's, or stands in for it. */
function placesOf(reading: Reading, key: string, defaultFolder: string): string[] {
  const replacesDefault = (reading.manifest.exists ? reading.manifest : reading.entry).get(key).exists;
  const declared = reading.declared(key).flatMap((node) => (isObject(node.value) ? null : reading.resolve(node)) ?? []);
  return [...new Set([...(replacesDefault ? [] : [defaultFolder]), ...declared])];
}

/** Commands given as a map from name to `source` or `content`. */
function namedCommands(reading: Reading, load: (file: string) => Prompt): Prompt[] {
  const commands = reading.declared("commands").flatMap((node) => node.entries());
  return commands.flatMap(([name, command]) => {
    const content = command.get("content").text;
    const file = content === null ? reading.resolve(command.get("source")) : null;
    const prompt = content === null ? file && load(file) : readPrompt(reading, command.file, scanPrompt(content));
    if (!prompt) return [];
    reading.capabilities.push(...promptCapabilities(reading, command, []));
    return [{ ...prompt, name, description: command.get("description").text ?? prompt.description }];
  });
}

function readPrompt(reading: Reading, file: string, { fields, body, looseKeys, shell, fault }: PromptText): Prompt {
  const place = reading.placeOf(file);
  if (fault || looseKeys.some((key) => key === "hooks" || key === "mcpServers"))
    reading.unreadable(file, "The front matter cannot be read.");
  if (fault === "too-large")
    reading.diagnostics.caught("warning", limitError("frontMatterCharacters", quote(file)), place);
  if (fault === "not-utf-8")
    reading.diagnostics.warn(
      "not-utf-8",
      `${quote(file)} is not UTF-8 text, and is read as empty.`,
      "Save it as UTF-8.",
      place,
    );
  if (looseKeys.length > 0) {
    const message = `The front matter is not strict YAML, so ${looseKeys.map(quote).join(", ")} is read as plain text.`;
    reading.diagnostics.warn("loose-front-matter", message, "Put the value in quotes.", place);
  }
  const node = JsonNode.of(fields, file, place.file);
  for (const capability of promptCapabilities(reading, node, shell)) reading.capabilities.push(capability);
  return {
    name: truncate(node.get("name").text ?? nameFromPath(reading, file), 200),
    description: truncate(node.get("description").text ?? "", 1024),
    file,
    frontMatter: fields,
    body,
  };
}

function nameFromPath(reading: Reading, file: string): string {
  const [last = "", folder] = joinPath(reading.name, file).split("/").toReversed();
  return last.toLowerCase() === "skill.md" && folder ? folder : last.replace(/(\.agent)?\.md$/i, "");
}
