// The public types of the runtime.
import type { Diagnostic, Format, JsonObject } from "../../format/model.ts";
import type { PluginPort } from "../adapters/downcity/types.ts";
import type {
  Message,
  Mode,
  Outcome,
  PermissionRequest,
  Point,
  Points,
  Situation,
  ToolCall,
  ToolOutput,
  ToolStatus,
  Verdict,
} from "./points.ts";

/** A skill, a command, an agent or an output style. */
export interface LoadedPrompt {
  plugin: string;
  name: string;
  description: string;
  /** The absolute path of the file that declares it. */
  path: string;
  frontMatter: JsonObject;
  /** With the plugin's path variables filled in. Empty for a command that is code. */
  readonly body: string;
}

export interface Theme {
  plugin: string;
  name: string;
  path: string;
}

export interface Provider {
  plugin: string;
  id: string;
  /** SuperQode's `ProviderDef` as data, or Kodine's own `auth` or `provider` object. */
  kind: "definition" | "auth" | "models";
  value: JsonObject;
}

export interface ToolDefinition {
  name: string;
  description: string;
  /** A JSON Schema. */
  parameters: JsonObject;
  readOnly?: boolean;
}

export interface ToolContext extends ToolCall {
  cwd: string;
  signal: AbortSignal;
}

export interface OwnTool extends ToolDefinition {
  /** What your own rules say of a call, unless the call says. */
  verdict?: Verdict;
  execute(args: JsonObject, context: ToolContext): string | ToolOutput | Promise<string | ToolOutput>;
}

export interface ToolResult extends Omit<ToolOutput, "failed">, Pick<Outcome<unknown>, "context" | "halt"> {
  status: ToolStatus;
}

export interface CommandResult extends Pick<Outcome<unknown>, "context" | "halt"> {
  status: ToolStatus;
  /** A prompt is for the model, and output is for the user. */
  kind: "prompt" | "output";
  text: string;
}

export interface RunResult extends Partial<Pick<Outcome<unknown>, "context" | "halt">> {
  success: boolean;
  data?: unknown;
  error?: string;
}

export interface ModelRequest {
  plugin: string;
  prompt: string;
  model?: string;
  sessionId?: string;
  signal: AbortSignal;
}

export interface UiEvent {
  plugin: string;
  kind: "toast" | "append-prompt" | "command";
  text: string;
  title?: string;
  level?: string;
}

export interface LogEntry {
  plugin: string;
  level: string;
  message: string;
  extra?: JsonObject;
}

/** What only your application can do. A plugin that needs a port that is absent fails, with a diagnostic. */
export interface Ports {
  /** One call to a model, with no tools. */
  model?(request: ModelRequest): string | Promise<string>;
  /** One run of an agent, to its last answer. */
  agent?(request: ModelRequest): string | Promise<string>;
  messages?: {
    list(sessionId: string): Message[] | Promise<Message[]>;
    add(sessionId: string, message: Message): unknown;
    compact?(sessionId: string): unknown;
  };
  /** Asks the user whether a call may go ahead. Only `true` lets it. */
  ask?(request: PermissionRequest & { plugin?: string }, signal?: AbortSignal): boolean | Promise<boolean>;
  ui?(event: UiEvent): unknown;
  log?(entry: LogEntry): unknown;
  /** Whether a request may reach a protected route. It needs one of `permissions`, if any are named. */
  authenticate?: (request: Request, permissions: string[]) => boolean | Promise<boolean>;
  /** Handed to Downcity plugins under the same names. */
  services?: { session?: object; chat?: object; invoke?: object };
}

/** In seconds. */
export interface Timeouts {
  /** One JavaScript or Python handler. Claude Code's hooks have their own. */
  hook: number;
  /** One call of a plugin's tool, action or command. */
  tool: number;
  /** Loading one plugin, or starting one MCP server. */
  start: number;
  /** Installing what a kodine.json or its package.json names. */
  install: number;
}

export type RuntimeDiagnostic = Diagnostic & { plugin?: string };

export interface RuntimeOptions {
  ports?: Ports;
  /** Your agent's own, so that every call passes the same guards and no plugin takes a name unnoticed. */
  tools?: OwnTool[];
  /** The name of an output style, to add at `system.compose`. */
  outputStyle?: string;
  /** The systems whose hooks run first. The rest follow as kodine, claude, superqode, downcity. */
  order?: Format[];
  timeouts?: Partial<Timeouts>;
  /** The version that `requires_superqode` is held against. */
  superqodeVersion?: string;
  /** Starts no plugin, for a user whose agent a plugin has broken. */
  safeMode?: boolean;
  onDiagnostic?(diagnostic: RuntimeDiagnostic): void;
}

export interface Runtime {
  /** The ids of those that are running, in the order of their hooks. */
  readonly plugins: string[];
  readonly skills: LoadedPrompt[];
  readonly commands: LoadedPrompt[];
  readonly agents: LoadedPrompt[];
  readonly outputStyles: LoadedPrompt[];
  readonly themes: Theme[];
  readonly providers: Provider[];
  /** Why a plugin, or a part of one, is not running, and what has failed since. */
  readonly diagnostics: RuntimeDiagnostic[];
  emit<Name extends Point>(point: Name, payload?: Partial<Points[Name]>): Promise<Outcome<Points[Name]>>;
  emit<Name extends string>(
    point: Name extends Point ? never : Name,
    payload?: unknown,
    options?: { mode?: Mode },
  ): Promise<Outcome<unknown>>;
  /** Yours and the plugins'. The first call starts the MCP servers. */
  tools(): Promise<(ToolDefinition & { plugin: string | null })[]>;
  /** Runs every guard and asks the user if need be. The verdict is `allow` or `block`. */
  authorize(call: Partial<PermissionRequest> & { signal?: AbortSignal }): Promise<Outcome<PermissionRequest>>;
  /** Authorizes a call, runs the tool, and emits `tool.after`. */
  callTool(call: Partial<PermissionRequest> & { signal?: AbortSignal }): Promise<ToolResult>;
  /** A command or a skill, by `name` or `plugin:name`. */
  runCommand(name: string, args?: string, situation?: Situation): Promise<CommandResult>;
  /** One plugin's tool, action, command or skill. `words` are a command line for it. */
  run(id: string, name: string, data?: JsonObject, words?: string[]): Promise<RunResult>;
  /** The Downcity plugins' HTTP routes. */
  fetch(this: void, request: Request): Promise<Response>;
  downcity(): Promise<PluginPort>;
  /** Waits for the handlers that `emit` did not. */
  drain(): Promise<void>;
  /** Takes in what another process has enabled, disabled or updated. True if what it offers may have changed. */
  refresh(): Promise<boolean>;
  /** Stops every plugin with its processes, and lets `gc` have their files. */
  close(): Promise<void>;
}
