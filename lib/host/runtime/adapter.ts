// The contract between the runtime and the adapter of each plugin system.
import type { Diagnostic, JsonObject, Setting, SettingValue } from "../../format/model.ts";
import type { Runnable } from "../../format/plugin/runnable.ts";
import type { Lifetime } from "./lifetime.ts";
import type { Mode, Outcome, PermissionRequest, Point, Points, Situation, ToolOutput, Verdict } from "./points.ts";
import type {
  CommandResult,
  LoadedPrompt,
  Ports,
  Provider,
  Runtime,
  RuntimeOptions,
  Theme,
  Timeouts,
  ToolContext,
  ToolDefinition,
} from "./types.ts";

/** What any handler's answer is reduced to. */
export interface Reply<Payload = JsonObject> extends Pick<Outcome<unknown>, "halt" | "details"> {
  verdict?: Verdict;
  reason?: string;
  /** The verdict is given for a guard that cannot give its own. */
  isFailure?: boolean;
  patch?: Partial<Payload>;
  /** In place of the whole payload, at a point of the embedder's own. */
  value?: unknown;
  context?: string;
}

type Answer<Payload> = Reply<Payload> | undefined | void;

export interface Handler<Payload = unknown> {
  /** `*` hears every point that is not one of ours. */
  point: string;
  /** It must not edit the payload. Throwing means that it failed, which is never taken for approval. */
  run(payload: Payload, event: { point: string; verdict: Verdict }): Answer<Payload> | Promise<Answer<Payload>>;
  /** It keeps a time limit of its own. */
  isSelfTimed?: boolean;
  /** `alongside` may start before its turn where nothing can change or block. `afterwards` is not awaited. */
  timing?: "alongside" | "afterwards";
  /** At a point of the embedder's own, the modes that it takes part in. */
  modes?: (Mode | undefined)[];
}

export function on<Name extends Point>(
  point: Name,
  run: Handler<Points[Name]>["run"],
  traits: Pick<Handler, "isSelfTimed" | "timing"> = {},
): Handler {
  return { point, run, ...traits };
}

export interface Tool extends ToolDefinition {
  /** What `run` also knows it by. */
  shortNames?: string[];
  mcp?: ToolContext["mcp"];
  /** Whether it takes the place of an earlier tool of its name. */
  replaces?: "openly" | "with-warning";
  parseWords?(words: string[]): Promise<unknown>;
  execute(args: JsonObject, context: ToolContext): ToolOutput | Promise<ToolOutput>;
}

/** An MCP server, whose tools are known only once it runs. */
export interface Server {
  plugin: string;
  name: string;
  tools(): Promise<Tool[]>;
}

export interface Command {
  prompt: LoadedPrompt;
  aliases?: string[];
  kind: CommandResult["kind"];
  /** What `command.before` sees. It runs nothing. */
  draft(args: string, situation: Situation): string;
  finish(draft: string, args: string, situation: Situation): Promise<string>;
}

/** All that a plugin adds. Nothing of it counts until the whole is there. */
export interface Activation {
  handlers?: Handler[];
  tools?: Tool[];
  servers?: Server[];
  commands?: Command[];
  skills?: Command[];
  agents?: LoadedPrompt[];
  outputStyles?: LoadedPrompt[];
  themes?: Theme[];
  providers?: (Provider & { replaces?: boolean })[];
}

/** What a runtime offers its adapters. */
export interface Services {
  project: string;
  home: string;
  /** An untrusted project's files configure nothing, since they could switch off the user's own guard. */
  isTrusted: () => boolean;
  options: RuntimeOptions;
  timeouts: Timeouts;
  emit: Runtime["emit"];
  /** The steps of `authorize` that follow `tool.before`. */
  permit: (request: PermissionRequest) => Promise<Outcome<PermissionRequest>>;
  authorize: Runtime["authorize"];
  providers: () => Provider[];
  /** The ids of the plugins that should guard a point, and are not running. */
  absentGuards: (point: string) => string[];
  /** For a server whose tools have changed. */
  onNewTools: () => void;
  /** Lets `drain` wait for work that nobody awaits, and reports its failure. */
  track: (plugin: string, work: Promise<unknown>) => void;
  report: (plugin: string | undefined, diagnostic: Diagnostic) => void;
  /** Reports and throws if the port is absent. `use` says what the plugin wanted it for. */
  port: <Name extends keyof Ports>(plugin: string, name: Name, use: string) => NonNullable<Ports[Name]>;
}

/** One plugin, verified and about to start. */
export interface Placed {
  id: string;
  plugin: Runnable;
  root: string;
  /** Survives updates. */
  data: string;
  settings: Map<Setting, SettingValue>;
  /** What a kodine.json gives beside its name. */
  options?: unknown;
  /** It is a Kodine file of standalone tools. */
  holdsTools?: boolean;
  /** It is disabled, and loaded only for the actions that allow that. */
  isDormant?: boolean;
  /** By `kind:name`. */
  isOn: (component: string) => boolean;
  lifetime: Lifetime;
}

export interface Adapter {
  activate(placed: Placed): Activation | Promise<Activation>;
  /** Hears that a round of starting is over, and why plugins of its system failed in it. */
  started?(failures: string[]): void;
}
