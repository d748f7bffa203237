import { PlugportError } from "../../../format/errors.ts";
import { isObject } from "../../../format/json/json-node.ts";
import type { Activation, Adapter, Placed, Services, Tool } from "../../runtime/adapter.ts";
import { asText } from "../../runtime/parts.ts";
import { diagnosticOf, missingPort } from "../../runtime/reporter.ts";
import type { Ports } from "../../runtime/types.ts";
import { toolName } from "../../runtime/vocabulary.ts";
import { explainFailure, loadModules } from "../common/load-module.ts";
import { settingsByKey } from "../common/settings.ts";
import { keyOf } from "./config.ts";
import { contextOf, type Surroundings } from "./context.ts";
import { handlersOf } from "./handlers.ts";
import type { Router } from "./http.ts";
import { createRegistry, runAction, type Registered } from "./registry.ts";
import type { Plugin, PluginAction, PluginPort } from "./types.ts";
import { warningsOf } from "./warnings.ts";

export interface DowncityAdapter extends Adapter {
  port: PluginPort;
  fetch(request: Request): Promise<Response>;
}

const PARTS = [
  "actions",
  "hooks",
  "resolves",
  "system",
  "availability",
  "config",
  "setup",
  "usage",
  "http",
  "lifecycle",
];

export function downcityAdapter(services: Services): DowncityAdapter {
  const { project, home, isTrusted, timeouts, options, report } = services;
  const registry = createRegistry(services.absentGuards);
  let opening: Promise<Router> | undefined;
  function authenticator(): Ports["authenticate"] {
    if (!options.ports?.authenticate)
      report(undefined, diagnosticOf(missingPort("A plugin", "authenticate", "serve a protected route"), "warning"));
    return options.ports?.authenticate;
  }
  const router = (): Promise<Router> =>
    (opening ??= import("./http.ts").then(({ createRouter }) => createRouter(registry.port, authenticator)));

  function register(placed: Placed, plugin: Plugin): Registered {
    const { id, lifetime, settings, isDormant } = placed;
    const surroundings: Surroundings = {
      agentId: "host",
      rootPath: project,
      home,
      isTrusted,
      plugins: () => Array.from(registry.all.values(), (each) => each.plugin),
      settings: { [keyOf(plugin)]: settingsByKey(settings) },
      port: registry.port,
      services: options.ports?.services,
      log(level, message, extra) {
        if (options.ports?.log) options.ports.log({ plugin: id, level, message: asText(message), extra });
        else report(id, diagnosticOf(missingPort(id, "log", "log"), "warning"));
      },
      lacks(name) {
        const error = missingPort(id, `services.${name}`, `use the ${name} service`);
        report(id, diagnosticOf(error, "warning"));
        return error;
      },
    };
    const registered: Registered = {
      plugin,
      isEnabled: !isDormant,
      context: () => contextOf(surroundings),
      limit: (kind, work) => lifetime.within(timeouts[kind], work),
    };
    lifetime.signal.throwIfAborted();
    registry.add(registered);
    lifetime.onEnd(() => registry.all.delete(plugin.name));
    return registered;
  }

  async function activate(placed: Placed): Promise<Activation> {
    const { lifetime, isDormant, isOn } = placed;
    const exported = (await loadModules(services, placed)).flatMap(({ exports }) => Object.values(exports).flat());
    const all = [...new Set(exported.filter(isPlugin))].map((plugin) => register(placed, plugin));
    if (all.length === 0)
      throw new PlugportError(
        "no-plugin",
        "it exports no plugin.",
        "Export an object that has a name, and actions, hooks or another part.",
      );
    for (const registered of isDormant ? [] : all) {
      const { plugin, context } = registered;
      for (const warning of warningsOf(placed.id, plugin)) report(placed.id, warning);
      await plugin.lifecycle?.start?.(context());
      lifetime.onEnd(() => plugin.lifecycle?.stop?.(context()));
      if (plugin.http || Object.values(plugin.actions ?? {}).some(({ api }) => api))
        lifetime.onEnd(await (await router()).mount(registered));
    }
    return {
      handlers: all
        .flatMap((registered) => handlersOf(registered, project))
        .filter(({ point }) => isOn(`hook:${point}`)),
      tools: all
        .flatMap((registered) =>
          Object.entries(registered.plugin.actions ?? {}).map(([name, action]) => toolOf(registered, name, action)),
        )
        .filter(({ name }) => isOn(`tool:${name}`)),
    };
  }

  return {
    activate: (placed) => activate(placed).catch(explainFailure),
    port: registry.port,
    fetch: async (request) => (await router()).fetch(request),
  };
}

function isPlugin(value: unknown): value is Plugin {
  return isObject(value) && "name" in value && PARTS.some((part) => value[part] !== undefined);
}

/** An action is a tool too, so that it passes the guards and reaches models. */
function toolOf(registered: Registered, name: string, action: PluginAction): Tool {
  const { plugin } = registered;
  return {
    name: toolName([plugin.name, name]),
    shortNames: [name],
    description:
      action.description ??
      action.command?.description ??
      `${plugin.title ?? plugin.name}: ${name}. ${plugin.description ?? ""}`.trim(),
    parameters: action.parameters ?? { type: "object", additionalProperties: true },
    ...(action.command && {
      parseWords: async (words) => (await import("./command-line.ts")).payloadOf(name, action, words),
    }),
    async execute(args) {
      const { success, data, error, message } = await runAction(registered, name, structuredClone(args));
      return {
        failed: !success,
        data,
        output: success ? asText(data ?? message ?? "") : (error ?? message ?? "It failed."),
      };
    },
  };
}
