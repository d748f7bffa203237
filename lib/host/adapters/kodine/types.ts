// What a Kodine plugin is given, and what it gives back.
import type { Config, Event, Message, OpencodeClient, Part, Project, UserMessage } from "@opencode-ai/sdk/client";
import type { z } from "zod";

export type { Config, Message, Part, Project };

export type Plugin = (input: PluginInput, options?: Record<string, unknown>) => Hooks | void | Promise<Hooks | void>;

export interface PluginModule {
  id?: string;
  server: Plugin;
}

export interface PluginInput {
  project: Project;
  directory: string;
  worktree: string;
  client: OpencodeClient;
  $: Shell;
  serverUrl: URL;
  experimental_workspace: { register(type: string, adapter: unknown): void };
}

export type BusEvent =
  | Event
  | {
      type: "permission.asked";
      properties: {
        id: string;
        sessionID: string;
        permission: string;
        patterns: string[];
        always: string[];
        metadata: Record<string, unknown>;
      };
    };

type Hook<Input, Output> = (input: Input, output: Output) => unknown;
type Model = { providerID: string; modelID: string };
type InSession = { sessionID: string };
type InChat = InSession & { agent: string; model: Model; provider: { id: string }; message: UserMessage };
/** Typed as loosely as Kodine does, so that `output.args.filePath.includes(…)` compiles. */
type Arguments = ReturnType<typeof JSON.parse>;

export interface Hooks {
  event?(input: { event: BusEvent }): unknown;
  config?(config: Config): unknown;
  dispose?(): unknown;
  tool?: Record<string, ToolDefinition>;
  auth?: { provider: string; methods: unknown[]; loader?(getAuth: () => Promise<unknown>, provider: unknown): unknown };
  provider?: { id: string; models?(provider: unknown, context: unknown): unknown };
  "tool.execute.before"?: Hook<InSession & { tool: string; callID: string }, { args: Arguments }>;
  "tool.execute.after"?: Hook<
    InSession & { tool: string; callID: string; args: Arguments },
    { title: string; output: string; metadata: Arguments }
  >;
  "tool.definition"?: Hook<{ toolID: string }, { description: string; parameters: Arguments }>;
  "permission.ask"?: Hook<
    InSession & {
      id: string;
      type: string;
      permission: string;
      patterns: string[];
      pattern?: string;
      messageID: string;
      callID?: string;
      title: string;
      metadata: Record<string, unknown>;
    },
    { status: "ask" | "deny" | "allow" }
  >;
  "shell.env"?: Hook<{ cwd: string; sessionID?: string; callID?: string }, { env: Record<string, string> }>;
  "command.execute.before"?: Hook<InSession & { command: string; arguments: string }, { parts: Part[] }>;
  "chat.message"?: Hook<
    InSession & { agent?: string; model?: Model; messageID?: string },
    { message: UserMessage; parts: Part[] }
  >;
  "chat.params"?: Hook<
    InChat,
    { temperature?: number; topP?: number; topK?: number; maxOutputTokens?: number; options: Record<string, unknown> }
  >;
  "chat.headers"?: Hook<InChat, { headers: Record<string, string> }>;
  "experimental.chat.messages.transform"?: Hook<object, { messages: { info: Message; parts: Part[] }[] }>;
  "experimental.chat.system.transform"?: Hook<{ sessionID?: string; model: Model }, { system: string[] }>;
  "experimental.text.complete"?: Hook<InSession & { messageID: string; partID: string }, { text: string }>;
  "experimental.session.compacting"?: Hook<InSession, { context: string[]; prompt?: string }>;
  "experimental.compaction.autocontinue"?: Hook<InChat & { overflow: boolean }, { enabled: boolean }>;
  "experimental.provider.small_model"?: Hook<{ provider: unknown }, { model?: unknown }>;
}

export interface ToolDefinition<Args extends z.ZodRawShape = z.ZodRawShape> {
  description: string;
  args: Args;
  execute(args: z.infer<z.ZodObject<Args>>, context: ToolContext): ToolResult | Promise<ToolResult>;
}

export type ToolResult =
  | string
  | { output: string; title?: string; metadata?: Record<string, unknown>; attachments?: unknown[] };

export interface ToolContext {
  sessionID: string;
  messageID: string;
  agent: string;
  directory: string;
  worktree: string;
  abort: AbortSignal;
  metadata(input: { title?: string; metadata?: Record<string, unknown> }): void;
  /** Rejects unless it is allowed. */
  ask(input: {
    permission: string;
    patterns?: string[];
    always?: string[];
    metadata?: Record<string, unknown>;
  }): Promise<void>;
}

type Environment = Record<string, string | undefined>;

export interface Shell {
  (strings: TemplateStringsArray, ...values: unknown[]): ShellPromise;
  cwd(folder?: string): Shell;
  env(variables?: Environment): Shell;
  nothrow(): Shell;
  throws(shouldThrow: boolean): Shell;
  escape(text: string): string;
  braces(pattern: string): string[];
  ShellError: new () => Error;
}

type Encoding = "utf8" | "utf-8" | "base64" | "hex" | "latin1";
/** A Buffer. */
type Bytes = Uint8Array & { toString(encoding?: Encoding): string };

export interface ShellOutput {
  readonly stdout: Bytes;
  readonly stderr: Bytes;
  readonly exitCode: number;
  text(encoding?: Encoding): string;
  json(): Arguments;
  bytes(): Uint8Array;
  arrayBuffer(): ArrayBuffer;
  blob(): Blob;
}

/** It starts when it is first awaited or read. */
export interface ShellPromise extends Promise<ShellOutput> {
  readonly stdin: WritableStream;
  cwd(folder: string): this;
  env(variables?: Environment): this;
  nothrow(): this;
  throws(shouldThrow: boolean): this;
  quiet(): this;
  text(encoding?: Encoding): Promise<string>;
  json(): Promise<Arguments>;
  lines(): AsyncIterable<string>;
  bytes(): Promise<Uint8Array>;
  arrayBuffer(): Promise<ArrayBuffer>;
  blob(): Promise<Blob>;
}
