// The Downcity plugins of one agent or one runtime, and the calls that they make on one another.
import { errorMessage, PlugportError } from "../../../format/errors.ts";
import { didYouMean } from "../../../format/suggest.ts";
import { compareText, quote } from "../../../format/text.ts";
import { isFunction } from "../common/is-function.ts";
import type {
  AgentContext,
  Plugin,
  PluginActionResult,
  PluginAvailability,
  PluginHook,
  PluginPort,
  PluginView,
} from "./types.ts";

export const HOOK_KINDS = ["pipeline", "guard", "effect"] as const;
export type HookKind = (typeof HOOK_KINDS)[number];

export interface Registered {
  plugin: Plugin;
  isEnabled: boolean;
  context: () => AgentContext;
  /** Holds the plugin's code to a time limit, where there is one. */
  limit: <T>(kind: "hook" | "tool", work: () => T | Promise<T>) => Promise<T>;
}

export interface Registry {
  port: PluginPort;
  all: Map<string, Registered>;
  /** Throws for a name or a resolve point that is taken, and for a part of the wrong shape. */
  add(registered: Registered): void;
}

/** `absentGuards` names the plugins that should guard a point, and are not running. */
export function createRegistry(absentGuards: (point: string) => string[] = () => []): Registry {
  const all = new Map<string, Registered>();
  const enabled = (): Registered[] => [...all.values()].filter(({ isEnabled }) => isEnabled);

  async function runHooks(kind: HookKind, point: string, first: unknown): Promise<unknown> {
    const [absent] = kind === "guard" ? absentGuards(point) : [];
    if (absent)
      throw new PlugportError(
        "guard-not-running",
        `${absent} guards ${quote(point)}, and is not running.`,
        "Mend it, or disable it.",
      );
    let value = first;
    for (const registered of enabled()) {
      for (const hook of own(registered.plugin.hooks?.[kind], point) ?? []) {
        const result = await registered.limit("hook", () => callHook(registered, hook, value));
        if (kind === "pipeline" && result !== undefined) value = result;
      }
    }
    return value;
  }

  const port: PluginPort = {
    list: () =>
      Array.from(all.values(), ({ plugin }) => viewOf(plugin)).toSorted((a, b) => compareText(a.name, b.name)),
    async availability(name) {
      const registered = all.get(name);
      return registered ? availabilityOf(registered) : { enabled: false, available: false, reasons: [unknown(name)] };
    },
    async runAction({ plugin, action, payload }) {
      const registered = all.get(plugin);
      return registered ? runAction(registered, action, payload) : failed(unknown(plugin));
    },
    pipeline: (point, value) => runHooks("pipeline", point, value),
    guard: (point, value) => runHooks("guard", point, value).then(() => {}),
    effect: (point, value) => runHooks("effect", point, value).then(() => {}),
    async resolve(point, value) {
      for (const registered of enabled()) {
        const hook = own(registered.plugin.resolves, point);
        if (hook) return registered.limit("hook", () => callHook(registered, hook, value));
      }
      throw new PlugportError(
        "unresolved-point",
        `No enabled plugin resolves ${quote(point)}.`,
        "Enable one that does.",
      );
    },
  };
  const unknown = (name: string): string =>
    `There is no plugin ${quote(name)}. ${typeof name === "string" ? didYouMean(name, all.keys(), "") : ""}`.trim();

  function add(registered: Registered): void {
    const { plugin } = registered;
    checkShape(plugin);
    if (all.has(plugin.name))
      throw new PlugportError(
        "name-taken",
        `Another Downcity plugin is named ${quote(plugin.name)}.`,
        "Keep one of the two.",
      );
    for (const point of Object.keys(plugin.resolves ?? {})) {
      const rival = [...all.values()].find((other) => own(other.plugin.resolves, point));
      if (rival)
        throw new PlugportError(
          "name-taken",
          `${rival.plugin.name} already resolves ${quote(point)}.`,
          "Keep one of the two.",
        );
    }
    all.set(plugin.name, registered);
  }
  return { port, all, add };
}

export function callHook({ plugin, context }: Registered, hook: PluginHook, value: unknown): unknown {
  return hook({ context: context(), value, plugin: plugin.name });
}

export async function runAction(
  registered: Registered,
  actionName: string,
  payload: Record<string, unknown> = {},
): Promise<PluginActionResult> {
  const { plugin, isEnabled, context, limit } = registered;
  const action = own(plugin.actions, actionName);
  if (!action) return failed(`${plugin.name} has no action ${quote(actionName)}.`);
  if (!isEnabled && action.allowWhenDisabled !== true) return failed(`${plugin.name} is disabled.`);
  try {
    const call = { context: context(), payload, input: payload, pluginName: plugin.name, actionName };
    const result = await limit("tool", () => action.execute(call));
    return typeof result?.success === "boolean"
      ? result
      : failed(`${plugin.name} answered ${quote(result)}, and not { success, data }.`);
  } catch (error) {
    return failed(errorMessage(error));
  }
}

/** Empty for a plugin that is disabled or unavailable. */
export async function systemTextOf(registered: Registered): Promise<string> {
  const { plugin, isEnabled, context, limit } = registered;
  if (!isEnabled || !plugin.system) return "";
  const { enabled, available } = await availabilityOf(registered);
  if (Object.is(enabled, false) || !available) return "";
  return ((await limit("hook", () => plugin.system?.(context()))) ?? "").trim();
}

async function availabilityOf({ plugin, isEnabled, context, limit }: Registered): Promise<PluginAvailability> {
  const said = await limit("hook", () => plugin.availability?.(context()));
  return (
    said ?? { enabled: isEnabled, available: isEnabled, reasons: isEnabled ? [] : [`${plugin.name} is disabled.`] }
  );
}

function viewOf(plugin: Plugin): PluginView {
  const { name, title = name, description = "", actions, hooks, resolves, setup, usage } = plugin;
  const names = (part: object = {}): string[] => Object.keys(part).toSorted(compareText);
  return {
    name,
    title,
    description,
    actions: names(actions),
    pipelines: names(hooks?.pipeline),
    guards: names(hooks?.guard),
    effects: names(hooks?.effect),
    resolves: names(resolves),
    hasSystem: plugin.system !== undefined,
    hasAvailability: plugin.availability !== undefined,
    ...(setup && { setup }),
    ...(usage && { usage }),
  };
}

/** A guard of the wrong shape would otherwise never be called. */
function checkShape({ name, hooks = {}, actions = {}, resolves = {} }: Plugin): void {
  const refuse = (fault: string, hint: string): PlugportError =>
    new PlugportError("invalid-plugin", `The plugin ${quote(name)} ${fault}.`, hint);
  if (typeof name !== "string" || name.trim() === "") throw refuse("has no name", "Give it one.");
  for (const [kind, points] of Object.entries(hooks)) {
    if (!HOOK_KINDS.some((each) => each === kind))
      throw refuse(
        `has hooks of the kind ${quote(kind)}`,
        didYouMean(kind, HOOK_KINDS, "The kinds are pipeline, guard and effect."),
      );
    for (const [point, list] of Object.entries(points ?? {}))
      if (!Array.isArray(list) || !list.every(isFunction))
        throw refuse(`has no list of functions at ${quote(point)}`, "Write [async ({ value }) => …].");
  }
  for (const [key, action] of Object.entries(actions))
    if (typeof action?.execute !== "function")
      throw refuse(`has no execute function for ${quote(key)}`, "Write { execute({ context, payload }) { … } }.");
  for (const [point, hook] of Object.entries(resolves))
    if (!isFunction(hook))
      throw refuse(`has no function to resolve ${quote(point)}`, "Give one function, and no list.");
}

function failed(message: string): PluginActionResult {
  return { success: false, error: message, message };
}

function own<T>(record: Record<string, T> | undefined, key: string): T | undefined {
  return record && Object.hasOwn(record, key) ? record[key] : undefined;
}
