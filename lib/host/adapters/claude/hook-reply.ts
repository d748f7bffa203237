import { isObject, JsonNode } from "../../../format/json/json-node.ts";
import { quote, truncate } from "../../../format/text.ts";
import type { Reply } from "../../runtime/dispatch.ts";
import type { Exit } from "../../runtime/processes.ts";
import type { Verdict } from "../../runtime/types.ts";

const LONGEST_TEXT = 10_000;
const VERDICTS = new Map<string, Verdict>([
  ["allow", "allow"],
  ["approve", "allow"],
  ["ask", "ask"],
  ["defer", "ask"],
  ["deny", "block"],
  ["block", "block"],
]);

/** Reads a command hook's exit status and output. Throws if the hook failed, or its answer is unclear. */
export function readReply({ status, stdout, stderr }: Exit): Reply {
  const json = parseOutput(stdout.trim());
  const reply = json ?? JsonNode.of({}, "");
  const specific = reply.get("hookSpecificOutput");
  const text = (...nodes: JsonNode[]): string | undefined => {
    const found = nodes.find((node) => node.text)?.text;
    return found ? truncate(found, LONGEST_TEXT) : undefined;
  };
  const reason = text(
    specific.get("permissionDecisionReason"),
    reply.get("reason"),
    reply.get("stopReason"),
    reply.get("deny"),
    reply.get("systemMessage"),
  );
  const context = text(specific.get("additionalContext"));
  const complaint = truncate(stderr.trim(), LONGEST_TEXT);

  const decisions = [specific.get("permissionDecision"), reply.get("permissionDecision"), reply.get("decision")].filter(
    (node) => node.exists,
  );
  const verdicts = decisions.map((node) => VERDICTS.get(node.text?.toLowerCase() ?? ""));
  const halts =
    reply.get("continue").value === false || reply.get("block").value === true || reply.get("deny").text !== null;
  if (status === 2 || halts || verdicts.includes("block"))
    return { verdict: "block", reason: reason ?? (complaint || "The hook gave no reason."), context };

  if (status !== 0) throw new Error(`it exited with ${status}${complaint && `: ${complaint}`}`);
  if (!json || verdicts.includes(undefined)) throw new Error(`its answer cannot be read: ${quote(stdout.trim())}`);
  const args = specific.get("updatedInput").value ?? reply.get("tool_input").value;
  return {
    verdict: verdicts.includes("ask") ? "ask" : (verdicts[0] ?? "continue"),
    reason,
    context,
    args: isObject(args) ? args : undefined,
  };
}

/** Plain text says nothing. Null for broken JSON, or a decision amid other text: either may have been a denial. */
function parseOutput(output: string): JsonNode | null {
  try {
    const isJson = output.startsWith("{") || /"(permissionDecision|decision)"\s*:\s*"(deny|block|ask)"/.test(output);
    return JsonNode.of(isJson ? JSON.parse(output) : {}, "");
  } catch {
    return null;
  }
}
