// What each system calls our points. An author who emits one of these names reaches the same handlers.
import type { Point } from "./points.ts";

export const CLAUDE_EVENTS = {
  SessionStart: "session.start",
  UserPromptSubmit: "prompt.submit",
  UserPromptExpansion: "command.before",
  PRE_REASONING: "llm.before",
  POST_REASONING: "llm.after",
  PreToolUse: "tool.before",
  PermissionRequest: "permission.prompt",
  PermissionDenied: "permission.result",
  PostToolUse: "tool.after",
  PostToolUseFailure: "tool.after",
  TOOL_RESULT: "tool.after",
  PostToolBatch: "step.end",
  PreCompact: "compact.before",
  PostCompact: "compact.after",
  Stop: "run.stopping",
  StopFailure: "run.end",
  SessionEnd: "session.end",
  FileChanged: "file.changed",
  Notification: "notify",
} as const satisfies Record<string, Point>;

export const SUPERQODE_POINTS = {
  session_start: "session.start",
  user_prompt_submit: "prompt.submit",
  before_llm_call: "llm.before",
  after_llm_call: "llm.after",
  before_tool_call: "tool.before",
  permission_request: "permission.check",
  after_tool_call: "tool.after",
  after_turn_complete: "step.end",
  before_compact: "compact.before",
  after_compact: "compact.after",
  stop: "run.end",
} as const satisfies Record<string, Point>;

export const KODINE_HOOKS = {
  config: "config.load",
  "chat.message": "prompt.submit",
  "command.execute.before": "command.before",
  "experimental.chat.system.transform": "system.compose",
  "tool.definition": "tool.describe",
  "experimental.chat.messages.transform": "llm.before",
  "chat.params": "llm.before",
  "chat.headers": "llm.before",
  "experimental.text.complete": "llm.after",
  "tool.execute.before": "tool.before",
  "permission.ask": "permission.check",
  "shell.env": "shell.env",
  "tool.execute.after": "tool.after",
  "experimental.session.compacting": "compact.before",
  "experimental.compaction.autocontinue": "compact.after",
} as const satisfies Record<string, Point>;

export const NATIVE_NAMES = new Map<string, Point>(
  Object.entries({ ...CLAUDE_EVENTS, ...SUPERQODE_POINTS, ...KODINE_HOOKS }),
);

export const DOWNCITY_GATE = "chat.authorizeIncoming";
