// What a Downcity plugin is, and what it is given.
import type { Context as HonoContext, Hono } from "hono";

export type Values = Record<string, unknown>;

export interface Logger extends Record<"debug" | "info" | "warn" | "error", (message: string, extra?: Values) => void> {
  log(level: string, message: string, extra?: Values): void;
}

/** What an action may rely on, wherever it is called from. */
export interface PluginCommandContext {
  cwd: string;
  rootPath: string;
  logger: Logger;
  /** `plugins[name]` is the plugin's defaults, then the user's values, then the project's. */
  readonly config: Values & { plugins: Record<string, Values | undefined> };
  env: Record<string, string | undefined>;
  globalEnv: Record<string, string | undefined>;
  paths: { projectRoot: string; getDowncityDirPath(): string; getCacheDirPath(): string };
  pluginConfig: {
    /** Gives the path of the file that it wrote. */
    persistProjectPlugins(plugins: Record<string, Values | undefined> | undefined): Promise<string>;
  };
}

export interface AgentContext extends PluginCommandContext {
  agent: { id: string };
  systems: string[];
  plugins: PluginPort;
  /** These three are the embedder's own. */
  session: object;
  chat: object;
  invoke: object;
}

export interface PluginActionResult<Data = unknown> {
  success: boolean;
  data?: Data;
  error?: string;
  message?: string;
}

export interface PluginAction<Payload = Values> {
  allowWhenDisabled?: boolean;
  description?: string;
  /** A JSON Schema of its payload, for models. */
  parameters?: Values;
  command?: {
    description: string;
    /** Gets a Commander command. */
    configure?(command: CommandLine): void;
    mapInput?(input: { args: string[]; opts: Values }): Payload | Promise<Payload>;
  };
  api?: { method?: string; path?: string; mapInput?(context: HonoContext): Payload | Promise<Payload> };
  execute(call: {
    context: PluginCommandContext;
    payload: Payload;
    input: Payload;
    pluginName: string;
    actionName: string;
  }): PluginActionResult | Promise<PluginActionResult>;
}

export interface CommandLine {
  argument(name: string, description?: string): this;
  option(flags: string, description?: string, otherwise?: string | boolean): this;
  requiredOption(flags: string, description?: string): this;
}

/** A method's type, so that a handler may name a narrower value than `unknown`. */
export type PluginHook = { run(call: { context: AgentContext; value: unknown; plugin: string }): unknown }["run"];

export interface PluginAvailability {
  enabled: boolean;
  available: boolean;
  reasons: string[];
}

export interface FormField {
  key: string;
  label: string;
  type: "string" | "secret" | "boolean" | "select" | "number" | "checkbox";
  required?: boolean;
  options?: { label: string; value: string; hint?: string; description?: string }[];
  sourceAction?: string;
  placeholder?: string;
  description?: string;
  disabled?: boolean;
  trueLabel?: string;
  falseLabel?: string;
}

interface Form {
  title: string;
  description?: string;
  fields: FormField[];
  statusAction?: string;
}

export interface AuthPolicy {
  path: string;
  method: string;
  requireAuth: boolean;
  anyPermissions?: string[];
}

export interface Plugin {
  name: string;
  title?: string;
  description?: string;
  config?: { plugin: string; scope: "global" | "project"; defaultValue: Values };
  actions?: Record<string, PluginAction>;
  availability?(context: PluginCommandContext): PluginAvailability | Promise<PluginAvailability>;
  system?(context: AgentContext): string | Promise<string>;
  hooks?: Partial<Record<"pipeline" | "guard" | "effect", Record<string, PluginHook[]>>>;
  resolves?: Record<string, PluginHook>;
  setup?: Form & { mode: "install" | "configure" | "install-configure"; primaryAction: string };
  usage?: Form & { saveAction: string };
  http?: {
    runtime?: {
      authPolicies?: AuthPolicy[];
      register(route: { app: Hono; getContext: () => AgentContext; pluginName: string }): unknown;
    };
  };
  lifecycle?: { start?(context: AgentContext): unknown; stop?(context: AgentContext): unknown };
}

export interface PluginView extends Pick<Plugin, "setup" | "usage"> {
  name: string;
  title: string;
  description: string;
  actions: string[];
  pipelines: string[];
  guards: string[];
  effects: string[];
  resolves: string[];
  hasSystem: boolean;
  hasAvailability: boolean;
}

export interface PluginPort {
  list(): PluginView[];
  availability(name: string): Promise<PluginAvailability>;
  /** It never rejects. */
  runAction(call: { plugin: string; action: string; payload?: Values }): Promise<PluginActionResult>;
  pipeline(point: string, value: unknown): Promise<unknown>;
  guard(point: string, value: unknown): Promise<void>;
  effect(point: string, value: unknown): Promise<void>;
  resolve(point: string, value: unknown): Promise<unknown>;
}
