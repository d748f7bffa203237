// The public types of plugport/host. They refer to nothing outside this package, Node's types included.
import type { Capability, Components, Diagnostic, Format, JsonObject } from "../format/model.ts";

export interface HostOptions {
  /** The folder that holds `plugport.json`. By default, the nearest that does, from the current one upwards. */
  project?: string;
  /** The user's store and settings. By default PLUGPORT_HOME, else `~/.plugport`. */
  home?: string;
  /** By default PLUGPORT_REGISTRY, else the user's own running `plugport serve`. */
  registry?: string;
  token?: string;
}

export interface InstalledPlugin {
  id: string;
  name: string;
  version: string;
  release: string;
  digest: string;
  format: Format;
  scope: "project";
  registry: string;
  /** What the project wants. It runs only if it is also approved. */
  enabled: boolean;
  /** Whether this user has agreed to this release running in this project. */
  approved: boolean;
  /** False when the lockfile names it, but its files are not on this machine. */
  present: boolean;
  path: string;
  capabilities: Capability[];
}

export interface PluginDetails extends InstalledPlugin {
  description: string;
  source: string | null;
  components: Components;
}

/** Wherever a method takes `id`, a plugin's name or a unique prefix does too. */
export interface Host {
  /** The project's real path. */
  readonly project: string;
  /** Trusts the project and approves its lockfile as it stands. Returns the plugins that this covers. */
  trust(): Promise<InstalledPlugin[]>;
  /** Withdraws the trust and every approval. */
  untrust(): Promise<void>;
  isTrusted(): Promise<boolean>;
  /** Installs all of them or none, and runs no plugin code. Returns them in the order asked, then their dependencies. */
  install(specs: string[], options?: { enable?: boolean }): Promise<InstalledPlugin[]>;
  list(): Promise<InstalledPlugin[]>;
  /** Checks the installed files, and describes the plugin from them. */
  show(id: string): Promise<PluginDetails>;
  /** Also approves the installed release. */
  enable(id: string): Promise<InstalledPlugin>;
  disable(id: string): Promise<InstalledPlugin>;
  uninstall(id: string): Promise<{ id: string }>;
  /** Loads the plugins that are enabled and approved now. Later changes need a new runtime. */
  start(): Promise<Runtime>;
}

/** A skill or a command. */
export interface LoadedPrompt {
  plugin: string;
  name: string;
  description: string;
  /** The absolute path of its Markdown file. */
  path: string;
  frontMatter: JsonObject;
  /** With the plugin's path variables filled in. */
  body: string;
}

export interface ToolCall {
  tool?: string;
  args?: JsonObject;
  callId?: string;
  sessionId?: string;
  cwd?: string;
}

/** Each point that can be emitted, with its payload. */
export interface Points {
  "tool.before": ToolCall;
}

/** Weakest first. Treat `ask` as `block` where nobody can be asked. */
export type Verdict = "continue" | "allow" | "ask" | "block";

export interface Outcome<Payload> {
  verdict: Verdict;
  /** As the hooks left it. */
  payload: Payload;
  /** Text that hooks want the model to see. */
  context: string[];
  reason: string | null;
  /** The plugin that gave the verdict, unless it is `continue`. */
  plugin?: string;
}

export interface Runtime {
  readonly skills: LoadedPrompt[];
  readonly commands: LoadedPrompt[];
  /** Why an enabled plugin, or a part of one, is not running. */
  readonly diagnostics: Diagnostic[];
  emit<Point extends keyof Points>(point: Point, payload: Points[Point]): Promise<Outcome<Points[Point]>>;
  /** Ends every hook that is still running. */
  close(): Promise<void>;
}
