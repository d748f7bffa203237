import type { Place } from "../diagnostics.ts";
import { JsonNode } from "../json/json-node.ts";
import { limitError } from "../limits.ts";
import type { JsonObject, PromptSummary } from "../model.ts";
import { LINE_BREAK } from "../positions.ts";
import { remembered } from "../remembered.ts";
import { decodeText, quote, truncate, words } from "../text.ts";
import type { PluginFile } from "../tree/files.ts";
import { joinPath } from "../tree/paths.ts";
import { promptCapabilities } from "./prompt-capabilities.ts";
import { scanPrompt, type PromptText } from "./prompt-text.ts";
import type { Reading } from "./reading.ts";

export interface Prompt extends PromptSummary {
  frontMatter: JsonObject;
  body: string;
}

/** Those that change what a host does, and their neighbours in other hosts, which are no slip. */
const KEYS = words(`
  name description allowed-tools allowed_tools allowedTools argument-hint model tools disable-model-invocation
  disable_model_invocation user-invocable user-invokable permissionMode hooks mcpServers mcp-servers disallowedTools
  disallowed-tools mode modes models`);

const scanFile = remembered((file: PluginFile) => scanPrompt(decodeText(file.bytes)));

/** Where each key of the front matter stands. Worked out only for a file that has a diagnostic. */
const keyPlaces = remembered((file: PluginFile) => {
  const places = new Map<string, Omit<Place, "file">>();
  for (const [at, line] of decodeText(file.bytes.subarray(0, 2 ** 18))
    .split(LINE_BREAK)
    .entries()) {
    const [, key] = /^["']?([\w-]+)["']?[ \t]*:/.exec(line) ?? [];
    if (key && !places.has(key)) places.set(key, { line: at + 1, column: 1, found: truncate(line.trim(), 120) });
  }
  return places;
});

export function readPromptFile(reading: Reading, path: string): Prompt {
  const file = reading.files.get(path);
  const placeOf = (key?: string | number): Place => ({
    ...reading.placeOf(path),
    ...(file && key !== undefined && keyPlaces(file).get(String(key))),
  });
  return readPrompt(reading, path, file ? scanFile(file) : scanPrompt(""), placeOf);
}

/** A prompt whose text stands in a manifest. */
export function readInlinePrompt(reading: Reading, content: JsonNode): Prompt {
  return readPrompt(reading, content.file, scanPrompt(content.text ?? ""), () => content.place);
}

export function nameFromPath(reading: Reading, file: string): string {
  const [last = "", folder] = joinPath(reading.name, file).split("/").toReversed();
  return last.toLowerCase() === "skill.md" && folder ? folder : last.replace(/(\.agent)?\.(mdc?|markdown)$/i, "");
}

function readPrompt(
  reading: Reading,
  file: string,
  { fields, body, looseKeys, isOpen, shell, fault }: PromptText,
  placeOf: (key?: string | number) => Place,
): Prompt {
  const { diagnostics } = reading;
  if (fault || looseKeys.some((key) => key === "hooks" || key === "mcpServers"))
    reading.unreadable(file, "The front matter cannot be read.");
  if (fault === "too-large") diagnostics.caught("warning", limitError("frontMatterCharacters", quote(file)), placeOf());
  if (fault === "not-utf-8")
    diagnostics.warn(
      "not-utf-8",
      `${quote(file)} is not UTF-8 text, and is read as empty.`,
      "Save it as UTF-8.",
      placeOf(),
    );
  if (looseKeys.length > 0) {
    const message = `The front matter is not strict YAML, so ${quote(looseKeys[0])} is read as plain text.`;
    diagnostics.warn("loose-front-matter", message, "Put the value in quotes.", placeOf(looseKeys[0]));
  }
  if (isOpen)
    diagnostics.warn(
      "loose-front-matter",
      "The front matter is never closed, so it is read as part of the text.",
      "End it with a line of three hyphens.",
      placeOf(),
    );
  const node = new JsonNode(fields, { file, place: ([key]) => placeOf(key) });
  reading.warnOfMisspelt(node, KEYS);
  for (const capability of promptCapabilities(reading, node, shell)) reading.capabilities.push(capability);
  return {
    name: truncate(node.get("name").text ?? nameFromPath(reading, file), 200),
    description: truncate(node.get("description").text ?? "", 1024),
    file,
    frontMatter: fields,
    body,
  };
}
