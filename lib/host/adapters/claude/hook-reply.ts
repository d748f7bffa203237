import { isObject, JsonNode } from "../../../format/json/json-node.ts";
import type { JsonObject } from "../../../format/model.ts";
import { quote, truncate } from "../../../format/text.ts";
import type { Reply } from "../../runtime/adapter.ts";
import { asText, outputOf, withOutput } from "../../runtime/parts.ts";
import type { Verdict } from "../../runtime/points.ts";
import { ourArguments } from "../../runtime/vocabulary.ts";
import type { Firing } from "./firing.ts";

export interface Answer {
  status: number;
  stdout: string;
  stderr: string;
}

const LONGEST_TEXT = 10_000;
const VERDICTS = new Map<string, Verdict>([
  ["", "continue"],
  ["continue", "continue"],
  ["allow", "allow"],
  ["approve", "allow"],
  ["ask", "ask"],
  ["defer", "ask"],
  ["deny", "block"],
  ["block", "block"],
]);
const UNDERSTOOD =
  /^(hookEventName|permissionDecision(Reason)?|additionalContext|decision|updated(Input|\w*ToolOutput))$/;
/** The first counts anywhere in a hook's output, and the second after a line that begins as JSON. */
const DENIAL = /(?<!\\)"(permissionDecision|decision|behavior)"\s*:\s*"(deny|block|ask|defer)"/i;
const DECISIVE =
  /"(continue|ok)"\s*:\s*false|"(block|deny)"\s*:\s*(true|")|"(updatedInput|updated\w*ToolOutput|modifiedPrompt)"\s*:/;
const ABOUT_A_CALL = new Set(["PreToolUse", "PermissionRequest"]);
/** Blocking these keeps the agent working, which is the opposite of halting it. */
const STOPS = new Set(["Stop", "SubagentStop", "TeammateIdle", "TaskCompleted"]);

/** Reads a hook's exit status and output. Throws if the hook failed, or its answer is unclear. */
export function readReply({ status, stdout, stderr }: Answer, firing: Firing, payload: unknown): Reply {
  const { event, services, placed } = firing;
  const output = stdout.trim();
  if (status === 0 && output === "") return {};
  const isJson =
    output.startsWith("{") ||
    (event.refusal !== undefined && (DENIAL.test(output) || DECISIVE.test(/^\{[^]*/m.exec(output)?.[0] ?? "")));
  // Broken JSON, or a decision amid other text, may have been a denial.
  const json = isJson ? parse(output) : JsonNode.of({}, "");
  const reply = json ?? JsonNode.of({}, "");
  const specific = reply.get("hookSpecificOutput");
  const decision = specific.get("decision");
  const complaint = truncate(stderr.trim(), LONGEST_TEXT);
  const notice = textOf(reply.get("systemMessage"));
  const reason =
    textOf(
      specific.get("permissionDecisionReason"),
      decision.get("message"),
      reply.get("reason"),
      reply.get("stopReason"),
      reply.get("deny"),
    ) ?? notice;
  const said: Reply = {
    context: textOf(
      specific.get("additionalContext"),
      reply.get("additionalContext"),
      JsonNode.of(!isJson && status === 0 && event.takesText && output, ""),
    ),
    details: detailsOf(specific, !isJson && event.name === "WorktreeCreate" ? { worktreePath: output } : {}),
  };
  if (notice) {
    const show = async (): Promise<unknown> =>
      services.port(
        placed.id,
        "ui",
        `show ${quote(notice)}`,
      )({ plugin: placed.id, kind: "toast", level: "warning", text: notice });
    show().catch(() => {});
  }

  const halts = reply.get("continue").value === false || decision.get("interrupt").value === true;
  if (halts) said.halt = reason ?? "A hook stopped the agent.";
  const verdicts = [
    specific.get("permissionDecision"),
    isObject(decision.value) ? decision.get("behavior") : decision,
    reply.get("permissionDecision"),
    reply.get("decision"),
  ]
    .filter((node) => node.exists)
    .map((node) => (typeof node.value === "string" ? VERDICTS.get(node.value.trim().toLowerCase()) : undefined));
  const refuses =
    status === 2 ||
    (status !== 0 && event.name === "WorktreeCreate") ||
    verdicts.includes("block") ||
    reply.get("block").value === true ||
    reply.get("ok").value === false ||
    reply.get("deny").value === true ||
    reply.get("deny").text !== null;
  const why = reason ?? (complaint || "The hook gave no reason.");
  if (event.refusal === "blocks" && (STOPS.has(event.name) ? refuses && !halts : refuses || halts))
    return { ...said, verdict: "block", reason: why };
  if (refuses && event.refusal === "informs") said.context = [why, said.context].filter(Boolean).join("\n");
  else if (refuses && !halts) throw new Error(`it cannot block ${event.name}, and said: ${why}`);
  else if (status !== 0 && !halts) throw new Error(`it exited with ${status}${complaint && `: ${complaint}`}`);
  const isUnclear =
    !json ||
    verdicts.includes(undefined) ||
    ["ok", "block", "continue"].some((key) => reply.get(key).exists && typeof reply.get(key).value !== "boolean");
  // A model's silence is no consent.
  const isSilent =
    /^(prompt|agent)$/.test(firing.type) &&
    ABOUT_A_CALL.has(event.name) &&
    verdicts.length === 0 &&
    !reply.get("ok").exists &&
    !halts;
  if ((isUnclear || isSilent) && !refuses) throw new Error(`its answer cannot be read: ${quote(output)}`);

  const verdict = verdicts.includes("ask") ? "ask" : verdicts.includes("allow") ? "allow" : "continue";
  return { ...said, verdict, reason, patch: patchOf(reply, firing, isObject(payload) ? payload : {}) };
}

function patchOf(reply: JsonNode, { event }: Firing, { tool, result }: JsonObject): JsonObject {
  const specific = reply.get("hookSpecificOutput");
  const first = (...nodes: JsonNode[]): unknown => nodes.find((node) => node.exists)?.value;
  if (event.name === "UserPromptSubmit") return { text: first(reply.get("modifiedPrompt"), reply.get("prompt")) };
  if (event.name === "PostToolUse") {
    const output = first(specific.get("updatedToolOutput"), specific.get("updatedMCPToolOutput"));
    const earlier = isObject(result) ? { ...result, output: outputOf(result) } : asText(result);
    return output === undefined ? {} : { result: withOutput(earlier, outputOf(output)) };
  }
  if (!ABOUT_A_CALL.has(event.name)) return {};
  const args = first(
    specific.get("updatedInput"),
    specific.get("decision").get("updatedInput"),
    reply.get("tool_input"),
  );
  return { args: isObject(args) ? ourArguments(asText(tool), args) : args };
}

function detailsOf(specific: JsonNode, more: JsonObject): JsonObject | undefined {
  const own = [
    ...specific.entries(),
    ...specific
      .get("decision")
      .entries()
      .filter(([key]) => key === "updatedPermissions"),
  ];
  const all = [
    ...own.filter(([key]) => !UNDERSTOOD.test(key)).map(([key, { value }]) => [key, value]),
    ...Object.entries(more),
  ];
  return all.length > 0 ? Object.fromEntries(all) : undefined;
}

function textOf(...nodes: JsonNode[]): string | undefined {
  const found = nodes.find((node) => node.text)?.text;
  return found ? truncate(found, LONGEST_TEXT) : undefined;
}

function parse(output: string): JsonNode | null {
  try {
    return JsonNode.of(JSON.parse(output), "");
  } catch {
    return null;
  }
}
