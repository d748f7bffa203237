import hookSchema from "../../../public/schemas/hook.json" with { type: "json" };
import { isObject, type JsonNode } from "../json/json-node.ts";
import { schemaProblems } from "../json/schema-problems.ts";
import { validateHook } from "../json/validators.js";
import type { Capability } from "../model.ts";
import { didYouMean } from "../suggest.ts";
import { quote, truncate } from "../text.ts";
import { checkEvent, checkMatcher } from "./check-hook.ts";
import { checkScripts } from "./check-scripts.ts";
import { addressOf, commandLine, otherCommands } from "./command-line.ts";
import { HOOKS_LABEL } from "./guarded.ts";
import type { Reading } from "./reading.ts";

export interface Hook {
  event: string;
  matcher: string | null;
  type: string;
  file: string;
  /** The handler as written. */
  action: JsonNode;
}

const TYPES = ["command", "http", "prompt", "agent", "mcp_tool"];
const GROUP_KEYS = ["matcher", "hooks"];
const HANDLER_KEYS = [...Object.keys(hookSchema.properties), "hooks"];
const SHAPE_HINT =
  'Write { "hooks": { "PreToolUse": [{ "matcher": "Bash", "hooks": [{ "type": "command", "command": "…" }] }] } }.';
const NOT_EVENTS = new Set(["$schema", "description", "version", "modules", "disableAllHooks"]);

/** One file or inline object, with those of its hooks that count. `isWhole` is false if the entry replaces some. */
export interface HookSource {
  configuration: JsonNode;
  hooks: Hook[];
  isWhole: boolean;
}

export function readHooks(reading: Reading): Hook[] {
  return readHookSources(reading).flatMap(({ hooks }) => hooks);
}

export function readHookSources(reading: Reading): HookSource[] {
  const read = (configuration: JsonNode): Hook[] => {
    const { file } = configuration;
    const hooks = hooksOf(reading, configuration);
    for (const detail of configuration.get("modules").texts())
      reading.capabilities.push({ kind: "module", detail, file });
    for (const hook of hooks) reading.capabilities.push(hookCapability(hook));
    // They stay among the capabilities, since not every host honours this switch.
    return configuration.get("disableAllHooks").value === true ? [] : hooks;
  };
  const { layout, entry } = reading;
  const all = reading.configurations(HOOKS_LABEL, layout.hooks, reading.declared("hooks"));
  const isInEntry = (configuration: JsonNode): boolean => configuration.origin === entry.origin;
  const fromEntry = all
    .filter(isInEntry)
    .map((configuration) => ({ configuration, hooks: read(configuration), isWhole: true }));
  // For an event that both name, the entry's hooks replace the manifest's. Those in the usual file always stay.
  const replaced = new Set(fromEntry.flatMap(({ hooks }) => hooks.map(({ event }) => event)));
  const usual = new Set(layout.hooks.map((path) => reading.file(path)?.path));
  const own = all
    .filter((configuration) => !isInEntry(configuration))
    .map((configuration) => {
      const found = read(configuration);
      const hooks = found.filter(({ event, file }) => usual.has(file) || !replaced.has(event));
      return { configuration, hooks, isWhole: hooks.length === found.length };
    });
  return [...own, ...fromEntry];
}

/** Events stand under `hooks`, or bare. A misplaced brace can leave some of each. */
function hooksOf(reading: Reading, configuration: JsonNode): Hook[] {
  const wrapped = configuration.get("hooks");
  reading.warnOfMisspelt(configuration, ["hooks", "disableAllHooks"]);
  if (!wrapped.exists) return hooksIn(reading, configuration, HOOKS_LABEL);
  const beside = configuration.entries().filter(([key, node]) => key !== "hooks" && isObject(node.get(0).value));
  return [...hooksIn(reading, wrapped, HOOKS_LABEL), ...hooksFor(reading, beside)];
}

/** Reads a map from event name to matcher groups. */
export function hooksIn(reading: Reading, events: JsonNode, label?: string): Hook[] {
  if (!isObject(events.value) && events.items().length > 0) {
    const message = `The hooks are ${quote(events.value)}, not a map of events.`;
    reading.diagnostics.warn("invalid-hook", message, SHAPE_HINT, events.place);
    reading.unreadable(events.file, message, label);
  }
  return hooksFor(reading, events.entries());
}

function hooksFor(reading: Reading, events: [string, JsonNode][]): Hook[] {
  return events
    .filter(([event]) => !NOT_EVENTS.has(event))
    .flatMap(([event, groups]) => {
      checkEvent(reading, event, groups);
      return groups.items().flatMap((group) => hooksInGroup(reading, event, group));
    });
}

/** A handler may also stand where a group would. */
function hooksInGroup(reading: Reading, event: string, group: JsonNode): Hook[] {
  const matcher = group.get("matcher").texts().join("|") || null;
  const actions = group.get("hooks").exists ? group.get("hooks").items() : [group];
  checkMatcher(reading, event, group.get("matcher"));
  if (group.get("hooks").exists) reading.warnOfMisspelt(group, GROUP_KEYS);
  return actions.map((action) => {
    reading.warnOfMisspelt(action, HANDLER_KEYS);
    checkScripts(reading, action, "hook");
    const [problem] = schemaProblems(validateHook, action);
    if (problem) {
      const message = `A ${truncate(event, 60)} hook cannot be read: ${problem.message}`;
      reading.diagnostics.warn("invalid-hook", message, problem.hint, problem.place);
      reading.unreadable(action.file, message);
    }
    const type = action.get("type").text?.toLowerCase() ?? "command";
    if (!TYPES.includes(type)) {
      const message = `${quote(type)} is not a type of hook.`;
      reading.diagnostics.warn(
        "unknown-hook-type",
        message,
        didYouMean(type, TYPES, `Write one of ${TYPES.join(", ")}.`),
        action.get("type").place,
      );
    }
    // A faulty hook stays in the list: a guard that cannot start must not pass for no guard.
    return { event, matcher, type, file: action.file, action };
  });
}

export function hookCapability({ event, matcher, type, file, action }: Hook): Capability {
  const others = [
    ...otherCommands(action),
    ...["server", "tool", "prompt"].flatMap((key) => action.get(key).text ?? []),
  ];
  const detail =
    [commandLine(action) ?? [], addressOf(action) ?? [], others].flat().join("\n") || JSON.stringify(action.value);
  const label = `${event}${matcher ? ` on ${matcher}` : ""}${type === "command" ? "" : ` (${type})`}`;
  return { kind: "hook", detail, file, label };
}
