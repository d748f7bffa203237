import schema from "../../../../public/schemas/superqode.json" with { type: "json" };
import type { JsonNode } from "../../json/json-node.ts";
import { validateSuperqode } from "../../json/validators.js";
import type { CapabilityKind, PromptSummary } from "../../model.ts";
import { didYouMean } from "../../suggest.ts";
import { decodeText, quote, truncate } from "../../text.ts";
import { checkFields, checkName } from "../check-fields.ts";
import { readPromptFile } from "../read-prompt.ts";
import type { Reading } from "../reading.ts";
import { noParts, summarize, type FormatReader, type Parts } from "./parts.ts";
import { camelCase, field, handlerOf, MOST_INJECTED } from "./superqode-fields.ts";
import { meetsRequirement, SUPERQODE_VERSION } from "./superqode-version.ts";

const POINTS = schema.properties.event_hooks.items.properties.point.examples;
const ACTIONS = schema.properties.permission_rules.items.properties.action.examples;
const DECISIVE = [
  "api_version",
  "requires_superqode",
  "tools",
  "providers",
  "permission_rules",
  "context_injectors",
  "event_hooks",
];
const HANDLER = /^([A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*)[:.][A-Za-z_]\w*$/;
const FILE_KEYS = ["path", "script", "prompt_file", "schema"];

export const SUPERQODE: FormatReader = { manifests: ["plugin.json"], check, read };

function check(reading: Reading): void {
  const { manifest, entry, diagnostics } = reading;
  if (manifest.value === undefined)
    return diagnostics.error(
      "manifest-missing",
      "A SuperQode plugin needs a plugin.json.",
      "Add one to its root.",
      entry.place,
    );
  checkFields(
    validateSuperqode,
    manifest,
    diagnostics,
    DECISIVE.flatMap((key) => [key, camelCase(key)]).filter((key) => manifest.get(key).exists),
  );
  checkName(reading, manifest.get("id"));
  const refuse = (node: JsonNode, code: string, fault: string, hint: string): void =>
    diagnostics.error(code, `${quote(node.value)} ${fault}.`, hint, node.place);
  const oneOf = (node: JsonNode, known: string[], code: string, what: string): void => {
    if (node.text !== null && !known.includes(node.text.toLowerCase()))
      refuse(node, code, `is not ${what}`, didYouMean(node.text, known, `Write one of ${known.join(", ")}.`));
  };

  const requires = field(manifest, "requires_superqode");
  const isMet = meetsRequirement(requires.text ?? "", SUPERQODE_VERSION);
  if (isMet === null)
    refuse(requires, "invalid-requirement", "is not a constraint", schema.properties.requires_superqode.description);
  if (isMet === false) {
    const message = `Plugport stands in for SuperQode ${SUPERQODE_VERSION}, which does not meet ${quote(requires.text)}.`;
    diagnostics.warn("requirement-unmet", message, "Widen it, if the plugin works there.", requires.place);
  }
  for (const rule of field(manifest, "permission_rules").items())
    oneOf(rule.get("action"), ACTIONS, "invalid-field", "an action");
  const hooks = field(manifest, "event_hooks").items();
  for (const hook of hooks) oneOf(hook.get("point"), POINTS, "unknown-event", "a hook point");
  const others = ["tools", "commands", "providers", "context_injectors"].flatMap((key) => field(manifest, key).items());
  for (const item of [...hooks, ...others.filter((each) => handlerOf(each).exists)]) {
    const handler = handlerOf(item);
    // Beside a path, it is the name of something in that file.
    if (!HANDLER.test(handler.text ?? "") && !item.get("path").text)
      refuse(handler, "invalid-handler", "is not a handler", schema.$defs.handler.description);
  }
}

function read(reading: Reading): Parts {
  const { manifest } = reading;
  const { file } = manifest;
  const items = (key: string): JsonNode[] => field(manifest, key).items();
  const list = (kind: CapabilityKind, label: string, item: JsonNode): void => {
    const detail = targetsOf(reading, item).join(" ");
    if (detail) reading.capabilities.push({ kind, detail, file, label });
  };
  const code = (key: string, what: string): PromptSummary[] =>
    items(key).map((item) => {
      const written = item.get("name").text ?? item.get("path").text ?? handlerOf(item).text ?? "";
      const name = truncate(what === "command" ? written.toLowerCase().replace(/^[/:]/, "") : written, 200);
      list("module", `${what} ${name}`, item);
      return { name, description: truncate(item.get("description").text ?? "", 1024), file };
    });

  const hooks = items("event_hooks").map((item) => {
    const event = item.get("point").text?.toLowerCase() ?? "";
    list("hook", event, item);
    return { event, matcher: null, type: "python", file };
  });
  for (const rule of items("permission_rules"))
    reading.capabilities.push({ kind: "permission", detail: describeRule(rule), file });
  const injected = items("context_injectors").flatMap((item) => {
    if (handlerOf(item).exists) list("module", "context injector", item);
    const path = handlerOf(item).exists || !item.get("path").exists ? null : reading.resolve(item.get("path"));
    const bytes = path === null ? undefined : reading.file(path)?.bytes;
    return bytes ? decodeText(bytes.subarray(0, 4 * MOST_INJECTED)).replaceAll("\r\n", "\n") : [];
  });
  const under = (path: string): string[] => (reading.files.has(path) ? [path] : reading.children(path).flatMap(under));
  const skillFiles = [...new Set(items("skills").flatMap((node) => reading.resolve(node) ?? []))].flatMap(under);
  const skills = [...new Set(skillFiles)]
    .filter((path) => /\.md$/i.test(path))
    .map((path) => readPromptFile(reading, path));

  const none = noParts();
  return {
    ...none,
    prompts: { ...none.prompts, skills },
    components: {
      ...none.components,
      skills: skills.map(summarize),
      commands: code("commands", "command"),
      tools: code("tools", "tool"),
      providers: code("providers", "provider"),
      hooks,
    },
    hosts: [{ host: "superqode", ignores: [], requires: field(manifest, "requires_superqode").text }],
    standingText: injected.length > 0 ? [injected.join("\n").slice(0, MOST_INJECTED)] : [],
  };
}

/** The files and the handler that an item names. Warns of those that are not in the plugin. */
function targetsOf(reading: Reading, item: JsonNode): string[] {
  const paths = FILE_KEYS.map((key) => item.get(key)).filter(({ text }) => text);
  for (const path of paths) reading.resolve(path);
  const handler = handlerOf(item);
  const module = HANDLER.exec(handler.text ?? "")?.[1]?.replaceAll(".", "/");
  if (
    module &&
    paths.length === 0 &&
    !reading.files.has(`${module}.py`) &&
    !reading.files.has(`${module}/__init__.py`)
  ) {
    const message = `The handler needs ${quote(`${module}.py`)}, which is not in the plugin.`;
    const hint = reading.missingPathHint(
      `${module}.py`,
      "Add the module, unless the user's Python is meant to have it.",
    );
    reading.diagnostics.warn("script-missing", message, hint, handler.place);
  }
  return [...paths, handler].flatMap(({ text }) => text ?? []);
}

function describeRule(rule: JsonNode): string {
  const [action, tool, argument, pattern] = ["action", "tool", "argument", "pattern"].map((key) => rule.get(key).text);
  return `${action?.toLowerCase() ?? "ask"}: ${tool ?? "*"}(${argument ? `${argument}=` : ""}${pattern ?? "*"})`;
}
