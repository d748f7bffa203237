import { join } from "node:path";
import { sharedEnvironment } from "../../../sources/own-secrets.ts";
import { persistPlugins, readConfig, type ConfigPlaces } from "./config.ts";
import type { AgentContext, Logger, PluginPort } from "./types.ts";

export type ServiceName = "session" | "chat" | "invoke";

export interface Surroundings extends ConfigPlaces {
  agentId: string;
  port: PluginPort;
  log: Logger["log"];
  services: Partial<Record<ServiceName, object>> | undefined;
  /** The error for a service that the embedder has not given. */
  lacks: (service: ServiceName) => Error;
}

/** The configuration is read when it is first asked for, so each call sees the files as they are. */
export function contextOf(surroundings: Surroundings): AgentContext {
  const { rootPath, agentId, port, log, services, lacks } = surroundings;
  let config: AgentContext["config"] | undefined;
  let given: AgentContext["config"]["plugins"] | undefined;
  let env: AgentContext["env"] | undefined;
  const at =
    (level: string): Logger["info"] =>
    (message, extra) =>
      log(level, message, extra);
  function service(name: ServiceName): object {
    const absent = (): never => {
      throw lacks(name);
    };
    return (
      services?.[name] ??
      new Proxy({}, { get: (_, key) => (typeof key === "string" && !/^(then|toJSON)$/.test(key) ? absent : undefined) })
    );
  }
  return {
    cwd: rootPath,
    rootPath,
    logger: { log, debug: at("debug"), info: at("info"), warn: at("warn"), error: at("error") },
    get config() {
      config ??= readConfig(surroundings);
      // A plugin may edit them in place before it passes them back.
      given ??= structuredClone(config.plugins);
      return config;
    },
    get env() {
      return (env ??= sharedEnvironment());
    },
    get globalEnv() {
      return this.env;
    },
    paths: {
      projectRoot: rootPath,
      getDowncityDirPath: () => join(rootPath, ".downcity"),
      getCacheDirPath: () => join(rootPath, ".downcity/.cache"),
    },
    pluginConfig: {
      async persistProjectPlugins(plugins) {
        const written = persistPlugins(surroundings, given ?? readConfig(surroundings).plugins, plugins);
        config = given = undefined;
        return written;
      },
    },
    agent: { id: agentId },
    systems: [],
    plugins: port,
    session: service("session"),
    chat: service("chat"),
    invoke: service("invoke"),
  };
}
