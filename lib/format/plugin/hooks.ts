import { isObject, type JsonNode } from "../json/json-node.ts";
import { schemaProblems } from "../json/schema-problems.ts";
import { validateHook } from "../json/validators.js";
import type { Capability } from "../model.ts";
import { quote } from "../text.ts";
import { commandLine } from "./command-line.ts";
import type { Reading } from "./reading.ts";

export interface Hook {
  event: string;
  matcher: string | null;
  type: string;
  file: string;
  /** The handler as written. */
  action: JsonNode;
}

const HOOKS_FILE = "hooks/hooks.json";
const COPILOT_MANIFEST = /^(\.github\/plugin\/|\.plugin\/)?plugin\.json$/;
const NOT_EVENTS = new Set(["$schema", "description", "version", "modules", "disableAllHooks"]);

export function readHooks(reading: Reading): Hook[] {
  const inCopilotLayout = COPILOT_MANIFEST.test(reading.manifest.file) && !reading.file(HOOKS_FILE);
  return reading
    .configurations(inCopilotLayout ? "hooks.json" : HOOKS_FILE, reading.declared("hooks"))
    .flatMap((configuration) => {
      const { file } = configuration;
      const hooks = hooksIn(reading, eventsOf(configuration));
      for (const detail of configuration.get("modules").texts())
        reading.capabilities.push({ kind: "module", detail, file });
      for (const hook of hooks) reading.capabilities.push(hookCapability(hook));
      // They stay among the capabilities, since not every host honours this switch.
      return configuration.get("disableAllHooks").value === true ? [] : hooks;
    });
}

/** Reads a map from event name to matcher groups. A handler may also stand where a group would. */
export function hooksIn(reading: Reading, events: JsonNode): Hook[] {
  if (!isObject(events.value)) {
    if (events.items().length > 0)
      unreadable(reading, events, `The hooks are ${quote(events.value)}, not a map of events.`);
    return [];
  }
  return events
    .entries()
    .filter(([event]) => !NOT_EVENTS.has(event))
    .flatMap(([event, groups]) =>
      groups.items().flatMap((group) => {
        const actions = group.get("hooks").exists ? group.get("hooks").items() : [group];
        return actions.flatMap((action) => {
          const [problem] = schemaProblems(validateHook, action);
          if (problem)
            unreadable(reading, problem.node, `A ${event} hook cannot be read: ${problem.message}`, problem.hint);
          // A faulty hook stays in the list: a guard that cannot start must not pass for no guard.
          const type = action.get("type").text?.toLowerCase() ?? "command";
          return [{ event, matcher: group.get("matcher").texts().join("|") || null, type, file: action.file, action }];
        });
      }),
    );
}

export function hookCapability({ event, matcher, type, file, action }: Hook): Capability {
  const others = ["bash", "powershell", "url", "server", "tool", "prompt"].flatMap((key) => action.get(key).text ?? []);
  const detail = [commandLine(action) ?? [], others].flat().join("\n") || JSON.stringify(action.value);
  const label = `${event}${matcher ? ` on ${matcher}` : ""}${type === "command" ? "" : ` (${type})`}`;
  return { kind: "hook", detail, file, label };
}

function eventsOf(configuration: JsonNode): JsonNode {
  return configuration.get("hooks").exists ? configuration.get("hooks") : configuration;
}

function unreadable(reading: Reading, node: JsonNode, message: string, hint?: string): void {
  const shape =
    'Write { "hooks": { "PreToolUse": [{ "matcher": "Bash", "hooks": [{ "type": "command", "command": "…" }] }] } }.';
  reading.diagnostics.warn("invalid-hook", message, hint ?? shape, node.place);
  reading.unreadable(node.file, message);
}
