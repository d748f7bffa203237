import { errorMessage } from "../errors.ts";
import type { JsonNode } from "../json/json-node.ts";
import { didYouMean } from "../suggest.ts";
import { quote, words } from "../text.ts";
import { MANIFEST_FILES } from "./fields.ts";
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

export function checkMatcher({ diagnostics }: Reading, matcher: JsonNode): void {
  const warn = (
    fault: string,
    hint = 'Write names such as "Edit|Write", or a regular expression such as "mcp__.*".',
  ): void => diagnostics.warn("invalid-matcher", `The matcher ${quote(matcher.value)} ${fault}.`, hint, matcher.place);
  const { text } = matcher;
  if (matcher.exists && typeof matcher.value !== "string") return warn("is not text");
  if (text === null || text === "*") return;
  if (/^(Bash|Read|Write|Edit|WebFetch)\((?!\?)[^|]*[ :/*][^|]*\)$|\btool\w* *==/.test(text))
    return warn(
      "never matches, since only a tool's name is tested",
      'Match the tool, and add a rule such as "if": "Bash(git push*)" to the handler.',
    );
  try {
    RegExp(text);
  } catch (error) {
    warn(`is not a regular expression (${errorMessage(error).split(": ").at(-1)?.toLowerCase()})`);
  }
}
