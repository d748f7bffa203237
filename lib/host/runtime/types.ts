// The public types of the runtime.
import type { Diagnostic, JsonObject } from "../../format/model.ts";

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
  /** The ids of those that are running, each after its dependencies. */
  readonly plugins: string[];
  readonly skills: LoadedPrompt[];
  readonly commands: LoadedPrompt[];
  /** Why an enabled plugin, or a part of one, is not running. */
  readonly diagnostics: (Diagnostic & { plugin?: string })[];
  emit<Point extends keyof Points>(point: Point, payload: Points[Point]): Promise<Outcome<Points[Point]>>;
  /** Ends every hook that is still running, and lets `gc` have the plugins' files. */
  close(): Promise<void>;
}
