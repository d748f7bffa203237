import { join } from "node:path";
import { errorMessage, isPlugportError, PlugportError } from "../../format/errors.ts";
import { nameKey } from "../../format/identity.ts";
import { isObject } from "../../format/json/json-node.ts";
import type { Diagnostic } from "../../format/model.ts";
import { quote } from "../../format/text.ts";
import { activate, mayGuard, type Activation } from "../adapters/claude/activate.ts";
import { isApproved } from "../install/approval.ts";
import { requireLocked } from "../install/find-plugin.ts";
import { readState, untrusted, type ProjectPlugin, type State } from "../install/state.ts";
import { loadPlugin } from "../install/store.ts";
import { pluginFolder, type Workspace } from "../install/workspace.ts";
import type { Points, Runtime, ToolCall } from "../types.ts";
import { dispatch } from "./dispatch.ts";
import { createProcesses, type Processes } from "./processes.ts";

export async function startRuntime(workspace: Workspace): Promise<Runtime> {
  const state = await readState(workspace);
  const enabled = [...state.plugins.values()].filter(({ wanted }) => wanted.enabled);
  const processes = createProcesses();
  const active = state.approved ? enabled.map((plugin) => activateOrExplain(workspace, state, plugin, processes)) : [];
  const skipped = !state.approved && enabled.length > 0 ? [diagnosticOf(untrusted(workspace.project))] : [];
  const guards = active.flatMap((plugin) => plugin.guards);
  return {
    skills: active.flatMap((plugin) => plugin.skills),
    commands: active.flatMap((plugin) => plugin.commands),
    diagnostics: [...skipped, ...active.flatMap((plugin) => plugin.diagnostics)],
    async emit(point, payload) {
      checkEvent(point, payload);
      return await dispatch(guards, payload);
    },
    close: () => processes.endAll(),
  };
}

/** One plugin's failure leaves the others running. */
function activateOrExplain(
  workspace: Workspace,
  state: State,
  wanted: ProjectPlugin,
  processes: Processes,
): Activation {
  const { id } = wanted;
  let capabilities = wanted.locked?.capabilities;
  try {
    const plugin = requireLocked(wanted);
    const { release, version } = plugin.locked;
    const loaded = loadPlugin(workspace, plugin);
    capabilities = loaded.capabilities;
    if (!isApproved(state, id, loaded)) {
      throw new PlugportError(
        "not-approved",
        `You have not approved ${id}@${version}.`,
        `See what it runs with \`plugport show ${id}\`, then run \`plugport enable ${id}\`.`,
      );
    }
    if (loaded.format !== "claude") {
      const message = `${id} is in the ${loaded.format} format, which this host installs but does not run.`;
      throw new PlugportError("unsupported-format", message, `Run \`plugport disable ${id}\`.`);
    }
    const places = {
      root: pluginFolder(workspace, id, release),
      data: join(workspace.home, "data", nameKey(id)),
      project: workspace.project,
    };
    return activate(id, loaded, places, processes);
  } catch (error) {
    const diagnostic = diagnosticOf(error);
    // The project counts on this guard, so its absence must not let every call through.
    const reply = {
      verdict: "ask",
      reason: `${id} is enabled but not running. ${diagnostic.message} ${diagnostic.hint}`,
    } as const;
    const isGuard = wanted.locked?.format !== "claude" || (capabilities?.some(mayGuard) ?? true);
    return {
      skills: [],
      commands: [],
      guards: isGuard ? [{ plugin: id, check: () => Promise.resolve(reply) }] : [],
      diagnostics: [diagnostic],
    };
  }
}

function diagnosticOf(error: unknown): Diagnostic {
  const { code, hint } = isPlugportError(error)
    ? error
    : { code: "load-failed", hint: "Report this as a bug in Plugport." };
  return { severity: "error", code, message: errorMessage(error), hint };
}

/** Callers may be plain JavaScript or a command line, and a payload that a guard cannot read must not pass it. */
export function checkEvent(point: string, payload: unknown): asserts payload is Points[keyof Points] {
  if (point !== "tool.before")
    throw new PlugportError(
      "unknown-point",
      `${quote(point)} is not a point that this host runs.`,
      "Emit tool.before.",
    );
  const texts: (keyof ToolCall)[] = ["tool", "callId", "sessionId", "cwd"];
  const known = new Set<string>([...texts, "args"]);
  if (
    isObject(payload) &&
    // Arguments under another key would be hidden from every guard.
    (isObject(payload.args) || Object.keys(payload).every((key) => known.has(key))) &&
    isObject(payload.args ?? {}) &&
    texts.every((key) => typeof (payload[key] ?? "") === "string")
  )
    return;
  throw new PlugportError(
    "invalid-payload",
    `${quote(payload)} is not a tool call.`,
    'Write { "tool": "bash", "args": { "command": "ls" } }.',
  );
}
