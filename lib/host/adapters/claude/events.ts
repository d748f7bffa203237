// For each of Claude Code's events: when it fires, what a hook hears, and what its answer can do.
import { basename } from "node:path";
import { isObject } from "../../../format/json/json-node.ts";
import type { JsonObject } from "../../../format/model.ts";
import { CLAUDE_EVENTS } from "../../runtime/native-names.ts";
import { asText, outputOf } from "../../runtime/parts.ts";
import type { Points, ToolCall } from "../../runtime/points.ts";
import { inDialect } from "../../runtime/vocabulary.ts";

/** `subjects` are what a matcher is tried on. With none, the event ignores matchers. */
export interface Occasion {
  input: JsonObject;
  subjects?: string[];
}

export interface HookEvent<Payload = unknown> {
  /** Null when the point was emitted for something else than this event. */
  hear(payload: Payload): Occasion | null;
  /** What a refusal does: it blocks, it is shown to the model, or by default it is only reported. */
  refusal?: "blocks" | "informs";
  /** Plain output is context for the model. */
  takesText?: boolean;
  /** It may add to the shell's environment through CLAUDE_ENV_FILE. */
  setsEnvironment?: boolean;
  seconds?: number;
}

type Mapped = { [Name in keyof typeof CLAUDE_EVENTS]: HookEvent<Points[(typeof CLAUDE_EVENTS)[Name]]> };

function aboutTool(call: ToolCall, more: JsonObject = {}): Occasion {
  const { names, args } = inDialect(call, "claude");
  return { subjects: names, input: { tool_name: names[0], tool_input: args, tool_use_id: call.callId ?? "", ...more } };
}

function aboutResult(call: Points["tool.after"]): Occasion {
  return aboutTool(call, { tool_response: call.result, tool_result: call.result, duration_ms: call.durationMs });
}

function about(subject: string, input: JsonObject): Occasion {
  return { subjects: [subject], input };
}

const MAPPED: Mapped = {
  SessionStart: {
    hear: ({ source = "startup", model }) => about(source, { source, model }),
    takesText: true,
    setsEnvironment: true,
  },
  UserPromptSubmit: {
    hear: ({ text }) => ({ input: { prompt: text } }),
    refusal: "blocks",
    takesText: true,
    seconds: 30,
  },
  UserPromptExpansion: {
    hear: ({ name = "", arguments: args = "" }) =>
      about(name, {
        expansion_type: "slash_command",
        command_name: name,
        command_args: args,
        command_source: "plugin",
        prompt: `/${name} ${args}`.trim(),
      }),
    refusal: "blocks",
    takesText: true,
  },
  PRE_REASONING: { hear: ({ messages, model }) => ({ input: { messages, model } }) },
  POST_REASONING: { hear: ({ text, toolCalls = [], usage }) => ({ input: { text, tool_calls: toolCalls, usage } }) },
  PreToolUse: { hear: (call) => aboutTool(call), refusal: "blocks" },
  PermissionRequest: { hear: (call) => aboutTool(call, { permission_suggestions: [] }), refusal: "blocks" },
  PermissionDenied: {
    hear: (call) => (call.reply === "reject" ? aboutTool(call, { reason: call.reason ?? "" }) : null),
  },
  PostToolUse: { hear: (call) => ((call.status ?? "ok") === "ok" ? aboutResult(call) : null), refusal: "informs" },
  PostToolUseFailure: {
    hear: (call) =>
      call.status === "error"
        ? aboutTool(call, { error: outputOf(call.result), is_interrupt: false, duration_ms: call.durationMs })
        : null,
    refusal: "informs",
  },
  TOOL_RESULT: { hear: (call) => (call.status === "blocked" ? null : aboutResult(call)) },
  PostToolBatch: { hear: ({ toolResults = [] }) => ({ input: { tool_calls: toolResults } }), refusal: "informs" },
  PreCompact: {
    hear: ({ trigger = "auto", prompt = "" }) => about(trigger, { trigger, custom_instructions: prompt }),
    refusal: "blocks",
  },
  PostCompact: { hear: ({ trigger = "auto", summary = "" }) => about(trigger, { trigger, compact_summary: summary }) },
  Stop: {
    hear: ({ lastText = "", alreadyContinued = false }) => ({
      input: {
        stop_hook_active: alreadyContinued,
        last_assistant_message: lastText,
        background_tasks: [],
        session_crons: [],
      },
    }),
    refusal: "blocks",
  },
  StopFailure: {
    hear: ({ error, reason = "unknown", response = "" }) =>
      error ? about(reason, { error: reason, error_details: asText(error), last_assistant_message: response }) : null,
  },
  SessionEnd: { hear: ({ reason = "other" }) => about(reason, { reason }), seconds: 1.5 },
  FileChanged: {
    hear: ({ path = "", kind = "change" }) => about(basename(path), { file_path: path, event: kind }),
    setsEnvironment: true,
  },
  Notification: {
    hear: ({ message = "", title, level = "info" }) => about(level, { message, title, notification_type: level }),
  },
};

/** An agent emits these by their own names, with the input as the hook is to get it. */
function passedOn(subject: string | null, traits: Omit<HookEvent, "hear"> = {}): HookEvent {
  const hear = (payload: unknown): Occasion => {
    const input = isObject(payload) ? payload : {};
    return subject === null ? { input } : about(asText(input[subject] ?? ""), input);
  };
  return { hear, ...traits };
}

const BLOCKS = { refusal: "blocks" } as const;
const EVENTS: Record<string, HookEvent> = {
  ...MAPPED,
  Setup: passedOn("trigger", { setsEnvironment: true }),
  InstructionsLoaded: passedOn("load_reason"),
  MessageDisplay: passedOn(null, { seconds: 10 }),
  SubagentStart: passedOn("agent_type"),
  SubagentStop: passedOn("agent_type", BLOCKS),
  TaskCreated: passedOn(null, BLOCKS),
  TaskCompleted: passedOn(null, BLOCKS),
  TeammateIdle: passedOn(null, BLOCKS),
  ConfigChange: passedOn("source", BLOCKS),
  CwdChanged: passedOn(null, { setsEnvironment: true }),
  DirectoryAdded: passedOn("source"),
  WorktreeCreate: passedOn(null, BLOCKS),
  WorktreeRemove: passedOn(null),
  Elicitation: passedOn("mcp_server_name", BLOCKS),
  ElicitationResult: passedOn("mcp_server_name", BLOCKS),
  PreModelSwitch: passedOn("to_model", BLOCKS),
  PostModelSwitch: passedOn("to_model"),
};

const plain = (name: string): string => name.replaceAll("_", "").toLowerCase();
const NAMES = new Map([
  ...Object.keys(EVENTS).map((name) => [plain(name), name] as const),
  ["preacting", "PreToolUse"],
  ["postacting", "PostToolUse"],
  ["posttoolfailure", "PostToolUseFailure"],
  ["precomplete", "Stop"],
]);
const POINTS: Record<string, string> = CLAUDE_EVENTS;

/** By its name or by Kairo's for its phase. */
export function findEvent(written: string): (HookEvent & { name: string; point: string }) | null {
  const name = NAMES.get(plain(written.trim())) ?? "";
  const event = EVENTS[name];
  return event ? { ...event, name, point: POINTS[name] ?? name } : null;
}
