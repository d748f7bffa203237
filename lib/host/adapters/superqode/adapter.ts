import { existsSync, readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { PlugportError } from "../../../format/errors.ts";
import { isObject, JsonNode } from "../../../format/json/json-node.ts";
import type { JsonObject } from "../../../format/model.ts";
import { field, handlerOf, MOST_INJECTED } from "../../../format/plugin/formats/superqode-fields.ts";
import { meetsRequirement, SUPERQODE_VERSION } from "../../../format/plugin/formats/superqode-version.ts";
import { decodeText, quote } from "../../../format/text.ts";
import { normalizePath } from "../../../format/tree/paths.ts";
import { on, type Activation, type Adapter, type Handler, type Placed, type Services } from "../../runtime/adapter.ts";
import { asText } from "../../runtime/parts.ts";
import type { Situation } from "../../runtime/points.ts";
import { loadPrompt, textCommand } from "../../runtime/prompts.ts";
import { hookHandler, situationOf } from "./hooks.ts";
import type { Python } from "./python.ts";
import { ruleHandler } from "./rules.ts";

const HEADING = "# Extension: ";

export function superqodeAdapter(services: Services): Adapter {
  return { activate: (placed) => activate(services, placed) };
}

/** Rules, skills and injectors of files need no Python. */
async function activate(services: Services, placed: Placed): Promise<Activation> {
  const { id, plugin, isOn } = placed;
  const manifest = JsonNode.of(plugin.manifest, "");
  checkRequirement(manifest, services.options.superqodeVersion ?? SUPERQODE_VERSION);
  const items = (key: string): JsonNode[] => field(manifest, key).items();
  const entryOf = (item: JsonNode): JsonObject => ({
    ...(isObject(item.value) && item.value),
    handler: handlerOf(item).text ?? item.get("class").text,
    path: item.get("path").text && pathIn(placed, item.get("path")),
  });
  const switchedOn = (key: "tools" | "commands" | "providers"): JsonObject[] =>
    items(key)
      .filter((_, at) => isOn(`${key.slice(0, -1)}:${plugin.entryNames[key][at]}`))
      .map(entryOf);
  const pointOf = (hook: JsonNode): string => hook.get("point").text?.toLowerCase() ?? "";
  const hooks = items("event_hooks").filter((hook) => isOn(`hook:${pointOf(hook)}`));
  const coded = items("context_injectors").filter((item) => handlerOf(item).exists);
  for (const skill of items("skills")) pathIn(placed, skill);

  const entries = {
    tools: switchedOn("tools"),
    commands: switchedOn("commands"),
    providers: switchedOn("providers"),
    hooks: hooks.map(entryOf),
    injectors: coded.map(entryOf),
  };
  const hasCode = Object.values(entries).some(({ length }) => length > 0);
  const python = hasCode ? await (await import("./python.ts")).startPython(services, placed, entries) : null;

  let index = 0;
  const injectors = items("context_injectors").map((item) => {
    if (!python || !handlerOf(item).exists) {
      const text = decodeText(readFileSync(pathIn(placed, item.get("path")))).replaceAll(/\r\n?/g, "\n");
      return injectorHandler(manifest.get("name").text ?? id, () => text);
    }
    const request = { op: "inject", index: index++ };
    const read = async (situation: Situation): Promise<string> =>
      (await python.call({ ...request, situation: situationOf(situation, services.project) }, services.timeouts.hook))
        .text ?? "";
    return injectorHandler(manifest.get("name").text ?? id, read);
  });
  return {
    ...(python && codeOf(services, placed, python)),
    skills: plugin.prompts.skills
      .filter(({ name, frontMatter }) => isOn(`skill:${name}`) && !/^(false|no)$/i.test(asText(frontMatter.enabled)))
      .map((skill) => textCommand(loadPrompt(placed, skill))),
    handlers: [
      ...(items("permission_rules").length > 0 ? [ruleHandler(id, items("permission_rules"))] : []),
      ...(python ? hooks.map((hook, at) => hookHandler(services, python, pointOf(hook), at)) : []),
      ...injectors,
    ],
  };
}

function codeOf({ project, timeouts }: Services, { id, root, plugin }: Placed, python: Python): Activation {
  const text = (node: JsonNode, key: string): string => node.get(key).text ?? "";
  const object = ({ value }: JsonNode): JsonObject => (isObject(value) ? value : {});
  const found = (key: string): JsonNode[] => python.loaded.get(key).items();
  return {
    tools: found("tools").map((tool, index) => ({
      name: text(tool, "name"),
      description: text(tool, "description"),
      parameters: { type: "object", ...object(tool.get("parameters")) },
      readOnly: tool.get("read_only").value === true,
      replaces: tool.get("replace").value === true ? "openly" : undefined,
      async execute(args, context) {
        const result = await python.call(
          { op: "tool", index, args, situation: situationOf(context, project) },
          timeouts.tool,
          context.signal,
        );
        return { ...object(result), output: asText(result.get("output").value) };
      },
    })),
    commands: found("commands").map((command, index) => {
      const [name, description] = [text(command, "name"), text(command, "description")];
      const frontMatter = { category: text(command, "category") };
      return {
        prompt: { plugin: id, name, description, path: join(root, plugin.manifestFile), frontMatter, body: "" },
        aliases: command.get("aliases").texts(),
        kind: "output",
        draft: () => "",
        finish: async (_, args, situation) =>
          asText(
            (
              await python.call(
                { op: "command", index, args, situation: situationOf(situation, project) },
                timeouts.tool,
              )
            ).value,
          ),
      };
    }),
    providers: found("providers").map((provider) => ({
      plugin: id,
      id: text(provider.get("definition"), "id"),
      kind: "definition",
      value: object(provider.get("definition")),
      replaces: provider.get("replace").value === true,
    })),
  };
}

/** All plugins' injectors share one allowance. */
function injectorHandler(title: string, read: (situation: Situation) => string | Promise<string>): Handler {
  const run: Parameters<typeof on<"system.compose">>[1] = async (payload) => {
    const earlier = payload.system.filter((part) => part.startsWith(HEADING));
    const left = earlier.reduce((rest, part) => rest - (part.length - part.indexOf("\n\n") - 2), MOST_INJECTED);
    const text = (await read(payload)).trim().slice(0, Math.max(left, 0)).toWellFormed();
    return text ? { patch: { system: [...payload.system, `${HEADING}${title}\n\n${text}`] } } : undefined;
  };
  return on("system.compose", run, { isSelfTimed: true });
}

/** A file outside the plugin is covered by no approval, and could be anything of the user's. */
function pathIn({ root }: Placed, node: JsonNode): string {
  const path = node.text === null || /^[/~]/.test(node.text) ? null : normalizePath(node.text);
  const file = path === null ? null : join(root, path);
  const isInside = (real: string): boolean => join(real, "/").startsWith(join(realpathSync(root), "/"));
  if (file !== null && existsSync(file) && isInside(realpathSync(file))) return file;
  throw new PlugportError(
    "path-missing",
    `${quote(node.value)} is not in the plugin.`,
    "Give a path from its folder to something inside it.",
  );
}

function checkRequirement(manifest: JsonNode, version: string): void {
  const requires = field(manifest, "requires_superqode").text ?? "";
  if (meetsRequirement(requires, version)) return;
  const message = `its requires_superqode is ${quote(requires)}, and Plugport stands in for SuperQode ${version}.`;
  throw new PlugportError("requirement-unmet", message, "Install a release of it that fits.");
}
