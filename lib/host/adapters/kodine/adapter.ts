import { statSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../../../format/digest.ts";
import { PlugportError } from "../../../format/errors.ts";
import { isObject, JsonNode } from "../../../format/json/json-node.ts";
import type { JsonObject } from "../../../format/model.ts";
import { inRange } from "../../../format/range.ts";
import { nearest } from "../../../format/suggest.ts";
import { compareText, quote } from "../../../format/text.ts";
import { repositoryRoot } from "../../../sources/repository-root.ts";
import type { Activation, Adapter, Placed, Services } from "../../runtime/adapter.ts";
import type { Provider } from "../../runtime/types.ts";
import { isFunction } from "../common/is-function.ts";
import { explainFailure, loadModules } from "../common/load-module.ts";
import { settingsByKey } from "../common/settings.ts";
import { busHandlers, sessionError, type BusEntry } from "./bus.ts";
import { createClient, SERVER_URL } from "./client.ts";
import { configure, mergedConfig } from "./config.ts";
import { HOOK_NAMES, hookHandlers } from "./hooks.ts";
import { KODINE_VERSION } from "./shapes.ts";
import { createShell } from "./shell.ts";
import { isToolDefinition, toolOf } from "./tools.ts";
import type { PluginInput, Project } from "./types.ts";

export function kodineAdapter(services: Services): Adapter {
  const project = projectOf(services.project);
  /** The `event` hooks that have yet to hear that they are connected. */
  const newcomers = new Set<(entry: BusEntry) => void>();

  async function activate(placed: Placed): Promise<Activation> {
    const { id, lifetime, isOn } = placed;
    checkEngines(placed);
    const config = mergedConfig(services);
    const modules = await loadModules(services, placed);
    const all = placed.holdsTools
      ? [{ tool: standaloneTools(id, modules) }]
      : await callPlugins(services, placed, modules, inputOf(services, placed, project, config));
    const tools = all
      .flatMap(({ tool }) => Object.entries(isObject(tool) ? tool : {}))
      .filter(([name]) => isOn(`tool:${name}`));

    function publish([type, properties]: BusEntry): void {
      for (const hooks of all) {
        const hear = (): unknown => isFunction(hooks.event) && hooks.event({ event: { type, properties } });
        services.track(id, lifetime.within(services.timeouts.hook, hear));
      }
    }
    const listens = isOn("hook:event") && all.some((hooks) => isFunction(hooks.event));
    const activation = {
      tools: tools.map(([name, definition]) => toolOf(services, project.worktree, name, definition)),
      providers: all.flatMap((hooks) => providersOf(id, hooks)),
      ...(await configure(services, placed, all, config)),
      handlers: [
        ...all.flatMap((hooks) => hookHandlers(hooks, services.project, isOn)),
        ...(listens ? busHandlers({ id: project.id, directory: services.project }, publish) : []),
      ],
    };
    if (listens) newcomers.add(publish);
    lifetime.onEnd(() => newcomers.delete(publish));
    return activation;
  }

  return {
    activate: (placed) => activate(placed).catch(explainFailure),
    started(failures) {
      const entries: BusEntry[] = [
        ["server.connected", {}],
        ...failures.map((message) => sessionError(undefined, message)),
      ];
      for (const publish of newcomers) entries.forEach(publish);
      newcomers.clear();
    },
  };
}

type Modules = Awaited<ReturnType<typeof loadModules>>;

/** Packages export helpers too, so whatever is not a function, or gives no hooks, is passed over. */
async function callPlugins(
  { report }: Services,
  placed: Placed,
  modules: Modules,
  input: PluginInput,
): Promise<JsonObject[]> {
  const { id, lifetime, settings } = placed;
  const options = placed.options ?? (settings.size > 0 ? settingsByKey(settings) : undefined);
  const plugins = modules.flatMap(({ exports }) => {
    const server = isObject(exports.default) && exports.default.server;
    const named = Object.entries(exports).toSorted(([a], [b]) => compareText(a, b));
    return isFunction(server) ? [server] : named.map(([, value]) => value).filter(isFunction);
  });
  const all: JsonObject[] = [];
  for (const plugin of new Set(plugins)) {
    const hooks = /^class\b/.test(String(plugin)) ? null : await plugin(input, options);
    if (!isObject(hooks) || Object.is(hooks, input)) continue;
    all.push(hooks);
    lifetime.onEnd(() => isFunction(hooks.dispose) && hooks.dispose());
    for (const key of Object.keys(hooks).filter((each) => !HOOK_NAMES.includes(each) && each.includes("."))) {
      const meant = nearest(key, HOOK_NAMES);
      const hint = meant ? `Did you mean ${quote(meant)}?` : "A bus event is heard through the event hook.";
      report(id, {
        severity: "warning",
        code: "unknown-event",
        message: `${quote(key)} of ${id} is not a hook, and is never called.`,
        hint,
      });
    }
  }
  if (plugins.length === 0)
    report(id, {
      severity: "warning",
      code: "no-plugin",
      message: `${id} exports no function, and does nothing.`,
      hint: "Export one that returns its hooks.",
    });
  return all;
}

function standaloneTools(id: string, modules: Modules): JsonObject {
  const exported = modules
    .flatMap(({ exports }) => Object.entries(exports))
    .filter(([, value]) => isToolDefinition(value));
  return Object.fromEntries(exported.map(([name, value]) => [name === "default" ? id : `${id}_${name}`, value]));
}

function inputOf(services: Services, placed: Placed, project: Project, config: JsonObject): PluginInput {
  const { id, lifetime } = placed;
  const echo = (text: string): unknown =>
    text.trim() && services.options.ports?.log?.({ plugin: id, level: "info", message: text.trimEnd() });
  const register = (type: string): void =>
    services.report(id, {
      severity: "warning",
      code: "unsupported-feature",
      message: `${id} registers the kind of workspace ${quote(type)}, and Plugport has no workspaces.`,
      hint: "The rest of it runs.",
    });
  return {
    project: structuredClone(project),
    directory: services.project,
    worktree: project.worktree,
    client: createClient(services, placed, project, config),
    $: createShell(services.project, { lifetime, echo }),
    serverUrl: new URL(SERVER_URL),
    experimental_workspace: { register },
  };
}

function providersOf(plugin: string, { auth, provider }: JsonObject): (Provider & { replaces: true })[] {
  return [
    ...(isObject(auth)
      ? [{ plugin, id: String(auth.provider), kind: "auth", value: auth, replaces: true } as const]
      : []),
    ...(isObject(provider)
      ? [{ plugin, id: String(provider.id), kind: "models", value: provider, replaces: true } as const]
      : []),
  ];
}

function checkEngines({ plugin }: Placed): void {
  const engines = JsonNode.of(plugin.manifest, "").get("engines");
  const range = engines.get("kodine").text ?? engines.get("opencode").text;
  if (range === null || inRange(KODINE_VERSION, range)) return;
  const message = `it asks for Kodine ${quote(range)}, and Plugport stands in for ${KODINE_VERSION}.`;
  throw new PlugportError("requirement-unmet", message, "Install a release of it that fits.");
}

function projectOf(directory: string): Project {
  const root = repositoryRoot(directory);
  const worktree = root ?? directory;
  return {
    id: sha256(worktree).slice(0, 40),
    worktree,
    ...(root && { vcs: "git", vcsDir: join(root, ".git") }),
    time: { created: Math.round(statSync(worktree).birthtimeMs) },
  };
}
