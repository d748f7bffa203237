import { errorMessage } from "../errors.ts";
import type { JsonNode } from "../json/json-node.ts";
import { didYouMean, nearest } from "../suggest.ts";
import { quote, words } from "../text.ts";
import { MANIFEST_FILES } from "./fields.ts";
import { isNameList } from "./name-list.ts";
import type { Reading } from "./reading.ts";

const CLAUDE_EVENTS = words(`
  SessionStart Setup InstructionsLoaded UserPromptSubmit UserPromptExpansion MessageDisplay PreToolUse
  PermissionRequest PermissionDenied PostToolUse PostToolUseFailure PostToolBatch Notification SubagentStart
  SubagentStop Stop StopFailure TaskCreated TaskCompleted TeammateIdle ConfigChange CwdChanged DirectoryAdded
  FileChanged WorktreeCreate WorktreeRemove PreCompact PostCompact Elicitation ElicitationResult PreModelSwitch
  PostModelSwitch SessionEnd`);
/** Kairo also takes the names of its phases. */
const SHARED_EVENTS = [
  ...CLAUDE_EVENTS,
  ...CLAUDE_EVENTS.map((event) => event.replaceAll(/(?<=.)[A-Z]/g, "_$&").toUpperCase()),
  ...words("PRE_ACTING POST_ACTING POST_TOOL_FAILURE PRE_COMPLETE PRE_REASONING POST_REASONING TOOL_RESULT"),
];
/** Codex's, Copilot's and Cursor's own. */
const OTHER_EVENTS = words(`
  Interrupt ErrorOccurred sessionStart sessionEnd userPromptSubmitted userPromptTransformed preToolUse postToolUse
  postToolUseFailure permissionRequest agentStop subagentStart subagentStop preCompact errorOccurred notification stop
  beforeShellExecution afterShellExecution beforeMCPExecution afterMCPExecution beforeReadFile afterFileEdit
  beforeSubmitPrompt afterAgentResponse afterAgentThought beforeTabFileRead afterTabFileEdit workspaceOpen`);

const TOOLS = words(
  "Bash Read Write Edit MultiEdit NotebookEdit Glob Grep Task Agent Skill TodoWrite WebFetch WebSearch",
);
const STARTS = words("startup resume clear compact fork");
const IS_A_RULE = /(^|\|)(Bash|Read|Write|Edit|WebFetch)\((?!\?|\.\*\))[^|()]{0,200}\)($|\|)|\btool\w{0,10} ?==/;

export function checkEvent(reading: Reading, event: string, node: JsonNode): void {
  if (SHARED_EVENTS.includes(event)) return;
  const isForOthers = !reading.manifest.exists || MANIFEST_FILES.slice(2).some((path) => reading.file(path));
  const known = isForOthers ? [...SHARED_EVENTS, ...OTHER_EVENTS] : SHARED_EVENTS;
  if (known.includes(event)) return;
  const hint = didYouMean(event, known, "Name an event such as PreToolUse, SessionStart or Stop.");
  reading.diagnostics.warn(
    "unknown-event",
    `${quote(event)} is not an event, so its hooks never run.`,
    hint,
    node.keyPlace,
  );
}

export function checkMatcher(reading: Reading, event: string, matcher: JsonNode): void {
  const warn = (
    fault: string,
    hint = 'Write names such as "Edit|Write", or a regular expression such as "mcp__.*".',
  ): void =>
    reading.diagnostics.warn("invalid-matcher", `The matcher ${quote(matcher.value)} ${fault}.`, hint, matcher.place);
  const { text } = matcher;
  if (matcher.exists && typeof matcher.value !== "string") return warn("is not text");
  if (text === null || text === "*") return;
  if (IS_A_RULE.test(text))
    return warn(
      "tests a tool's arguments, but only its name is matched",
      'Match the tool, and add a rule such as "if": "Bash(git push*)" to the handler.',
    );
  if (isNameList(text)) {
    // Other hosts have other names for their tools.
    const known = !isClaudeOnly(reading)
      ? []
      : event === "SessionStart"
        ? STARTS
        : /Tool|Permission/.test(event)
          ? TOOLS
          : [];
    const names = text.split(/[,|]/).map((name) => name.trim());
    const [meant] = names
      .flatMap((name) => (known.includes(name) ? null : nearest(name, known)) ?? [])
      .filter((name) => !names.includes(name));
    if (meant) warn("holds a name that never matches", `Did you mean ${quote(meant)}?`);
    return;
  }
  try {
    RegExp(text);
  } catch (error) {
    warn(`is not a regular expression (${errorMessage(error).split(": ").at(-1)?.toLowerCase()})`);
  }
}

function isClaudeOnly(reading: Reading): boolean {
  return MANIFEST_FILES.every((path) => (reading.file(path) !== undefined) === path.startsWith(".claude-plugin/"));
}
