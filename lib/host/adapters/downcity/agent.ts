import { resolve } from "node:path";
import { errorMessage, PlugportError } from "../../../format/errors.ts";
import { quote } from "../../../format/text.ts";
import { plugportHome } from "../../../sources/home.ts";
import type { Ports } from "../../runtime/types.ts";
import { contextOf, type Surroundings } from "./context.ts";
import type { Router } from "./http.ts";
import { createRegistry, systemTextOf, type Registered } from "./registry.ts";
import type { Plugin, PluginPort } from "./types.ts";

export interface AgentOptions extends Pick<Ports, "authenticate" | "services" | "log"> {
  id: string;
  /** The project's folder. */
  path: string;
  /** Kept for your own model loop. */
  tools?: Record<string, unknown>;
  plugins?: Plugin[];
}

/** Downcity plugins in a program of your own, with nothing to install. It has no model loop. */
export class Agent {
  readonly id: string;
  readonly path: string;
  readonly tools: Record<string, unknown>;
  readonly plugins: PluginPort;
  readonly #all: Map<string, Registered>;
  readonly #options: AgentOptions;
  #router: Promise<Router> | undefined;
  readonly #started = new Set<Registered>();
  #isStarted = false;

  constructor(options: AgentOptions) {
    const { id, path, tools = {}, plugins = [], services, log } = options;
    const registry = createRegistry();
    this.id = id;
    this.path = resolve(path);
    this.tools = tools;
    this.plugins = registry.port;
    this.#all = registry.all;
    this.#options = options;
    for (const plugin of plugins) {
      const surroundings: Surroundings = {
        agentId: id,
        rootPath: this.path,
        home: plugportHome(),
        isTrusted: () => true,
        plugins: () => plugins,
        port: registry.port,
        services,
        log: (level, message, extra) =>
          log ? log({ plugin: plugin.name, level, message, extra }) : console.error(`${plugin.name}: ${message}`),
        lacks: (name) =>
          new PlugportError(
            "missing-port",
            `${plugin.name} needs the ${name} service.`,
            "Give it to the Agent under services.",
          ),
      };
      registry.add({
        plugin,
        isEnabled: true,
        context: () => contextOf(surroundings),
        limit: async (_, work) => work(),
      });
    }
  }

  /** Runs the enabled plugins' `lifecycle.start`. Actions and hooks work without it. */
  async start(): Promise<void> {
    this.#isStarted = true;
    for (const each of this.#all.values()) await this.#turn(each);
  }

  async stop(): Promise<void> {
    this.#isStarted = false;
    for (const each of [...this.#all.values()].toReversed()) await this.#turn(each);
  }

  async setEnabled(name: string, isEnabled: boolean): Promise<void> {
    const registered = this.#all.get(name);
    if (!registered)
      throw new PlugportError("not-installed", `There is no plugin ${quote(name)}.`, "See agent.plugins.list().");
    registered.isEnabled = isEnabled;
    await this.#turn(registered);
  }

  async #turn(registered: Registered): Promise<void> {
    const { plugin, isEnabled, context } = registered;
    if (!isEnabled || !this.#isStarted) {
      if (this.#started.delete(registered)) await plugin.lifecycle?.stop?.(context());
    } else if (!this.#started.has(registered)) {
      await plugin.lifecycle?.start?.(context());
      this.#started.add(registered);
    }
  }

  /** Each plugin's text for the system prompt. One that throws is logged and left out. */
  async system(): Promise<string[]> {
    const texts = Array.from(this.#all.values(), (each) =>
      systemTextOf(each).catch((error: unknown) => (each.context().logger.warn(errorMessage(error)), "")),
    );
    return (await Promise.all(texts)).filter(Boolean);
  }

  /** The plugins' HTTP routes, to mount in any server that takes a fetch handler. */
  readonly fetch = async (request: Request): Promise<Response> => {
    this.#router ??= import("./http.ts").then(async ({ createRouter }) => {
      const router = createRouter(this.plugins, () => this.#options.authenticate);
      for (const each of this.#all.values())
        await router.mount(each).catch((error: unknown) => each.context().logger.error(errorMessage(error)));
      return router;
    });
    return (await this.#router).fetch(request);
  };
}
