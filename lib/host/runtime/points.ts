// The points that an agent emits, and their payloads. A field that handlers may change is always in the outcome.
import type { JsonObject } from "../../format/model.ts";

/** Weakest first. Treat `ask` as `block` where nobody can be asked. */
export type Verdict = "continue" | "allow" | "ask" | "block";

/** What any payload may carry. */
export interface Situation {
  sessionId?: string;
  cwd?: string;
  agent?: string;
  model?: string;
  provider?: string;
  iteration?: number;
  transcriptPath?: string;
  permissionMode?: string;
}

export interface ToolCall extends Situation {
  tool?: string;
  args?: JsonObject;
  callId?: string;
  /** For a tool of your own MCP client, unless its name is `mcp__<server>__<tool>`. */
  mcp?: { server: string; tool: string; plugin?: string };
}

export interface PermissionRequest extends ToolCall {
  args: JsonObject;
  /** What your own rules say. */
  verdict?: Verdict;
  reason?: string;
}

export interface ToolOutput {
  /** For the model. */
  output: string;
  failed?: boolean;
  title?: string;
  metadata?: JsonObject;
  /** The same as a value, where the tool gave one. */
  data?: unknown;
  /** The same as MCP content, where it holds more than text. */
  content?: unknown[];
}

export type ToolStatus = "ok" | "error" | "blocked";

export interface Part extends JsonObject {
  type: string;
  text?: string;
}

export interface Message {
  role: string;
  content: string;
  id?: string;
  name?: string;
  toolCalls?: unknown[];
  toolCallId?: string;
  /** A plugin wrote it, and not the user. */
  synthetic?: boolean;
}

export interface Chat extends Situation {
  channel?: string;
  chatId?: string;
}

export interface Points {
  "config.load": Situation & { config: JsonObject };
  "session.start": Situation & { source?: string; firstPrompt?: string };
  "prompt.authorize": Chat & { user?: string };
  "prompt.submit": Chat & { text: string; parts: Part[] };
  "command.before": Situation & { name?: string; arguments?: string; parts: Part[] };
  "system.compose": Situation & { system: string[] };
  "tool.describe": Situation & { name?: string; description: string; schema: JsonObject };
  "llm.before": Situation & { messages: Message[]; tools?: unknown[]; params: JsonObject; headers: JsonObject };
  "llm.after": Situation & { text: string; toolCalls?: unknown[]; usage?: JsonObject };
  "tool.before": ToolCall & { args: JsonObject };
  "permission.check": PermissionRequest;
  "permission.prompt": PermissionRequest;
  "permission.result": ToolCall & { requestId?: string; reply?: "once" | "always" | "reject"; reason?: string };
  "shell.env": Situation & { callId?: string; env: Record<string, string> };
  "tool.after": ToolCall & { status?: ToolStatus; result: string | ToolOutput; durationMs?: number };
  "step.end": Situation & { response?: string; toolResults?: unknown[] };
  "compact.before": Situation & {
    trigger?: string;
    tokens?: number;
    threshold?: number;
    context: string[];
    prompt?: string;
  };
  "compact.after": Situation & {
    trigger?: string;
    tokens?: number;
    messages?: Message[];
    strategy?: string;
    summary?: string;
    autoContinue: boolean;
  };
  "reply.before": Chat & { text: string; phase?: string };
  "reply.after": Chat & { text?: string; phase?: string; success?: boolean };
  "run.stopping": Situation & { lastText?: string; alreadyContinued?: boolean };
  "run.end": Situation & { reason?: string; response?: string; error?: string };
  "session.end": Situation & { reason?: string };
  "file.changed": Situation & { path?: string; kind?: "add" | "change" | "unlink"; byAgent?: boolean };
  notify: Situation & { message?: string; level?: string; title?: string };
}

export type Point = keyof Points;

/** How the handlers of a point of your own are run. Without one, they may both change and block. */
export type Mode = "observe" | "change" | "block" | "resolve" | "notify";

export interface Outcome<Payload> {
  verdict: Verdict;
  /** As the hooks left it. */
  payload: Payload;
  /** Text that hooks want the model to see. */
  context: string[];
  reason: string | null;
  /** The plugin that gave the verdict, unless it is `continue`. */
  plugin?: string;
  /** A hook asks the agent to stop altogether, for this reason. */
  halt?: string;
  /** What else hooks said, in their own system's words. */
  details?: JsonObject;
  /** The hooks that failed, as opposed to saying no. */
  failures?: { plugin: string; message: string }[];
}
