// What each of SuperQode's eleven hook points passes to a handler, and what the answer can do.
import { isObject, type JsonNode } from "../../../format/json/json-node.ts";
import type { JsonObject } from "../../../format/model.ts";
import type { Handler, Reply, Services } from "../../runtime/adapter.ts";
import { SUPERQODE_POINTS } from "../../runtime/native-names.ts";
import { asText, outputOf } from "../../runtime/parts.ts";
import type { Message, Points, Situation, ToolCall } from "../../runtime/points.ts";
import { inDialect, ourArguments } from "../../runtime/vocabulary.ts";
import type { Python } from "./python.ts";

/** In order, by name. The bridge knows by the name which of them are read by attribute. */
interface Passing<Payload = unknown> {
  argumentsOf(payload: Payload): JsonObject;
}

type Table = {
  [Name in keyof typeof SUPERQODE_POINTS]: Passing<Points[(typeof SUPERQODE_POINTS)[Name]]>["argumentsOf"];
};

const DECIDES = new Set(["user_prompt_submit", "before_tool_call", "permission_request", "before_compact"]);

function callOf(call: ToolCall): JsonObject {
  const { names, args } = inDialect(call, "superqode");
  return { name: names[0], arguments: args };
}

function resultOf(result: unknown, status?: string): JsonObject {
  const own = isObject(result) ? result : {};
  const success = (status ?? own.status ?? "ok") === "ok" && own.failed !== true && own.success !== false;
  return {
    success,
    output: success ? outputOf(result) : "",
    error: success ? null : outputOf(result),
    metadata: own.metadata ?? {},
  };
}

function messagesOf(messages: Message[] = []): JsonObject[] {
  return messages.map(({ role, content, toolCalls = null, toolCallId = null, name = null }) => ({
    role,
    content: content ?? "",
    tool_calls: toolCalls,
    tool_call_id: toolCallId,
    name,
  }));
}

function responseOf({ model = "", provider = "" }: Situation, response: unknown, more: JsonObject = {}): JsonObject {
  const own = isObject(response) ? { content: response.text ?? "", ...response } : { content: asText(response) };
  return { finish_reason: "stop", usage: null, model, provider, tool_calls: [], ...more, ...own };
}

const TABLE: Table = {
  session_start: ({ firstPrompt = "" }) => ({ prompt: firstPrompt }),
  user_prompt_submit: ({ text }) => ({ prompt: text }),
  before_llm_call: ({ messages, tools = [] }) => ({ messages: messagesOf(messages), tools }),
  after_llm_call: ({ text, toolCalls = [], usage = null, ...situation }) => ({
    response: responseOf(situation, text, {
      usage,
      tool_calls: toolCalls,
      finish_reason: toolCalls.length > 0 ? "tool_calls" : "stop",
    }),
  }),
  before_tool_call: callOf,
  permission_request: callOf,
  after_tool_call: (call) => ({ ...callOf(call), result: resultOf(call.result, call.status) }),
  after_turn_complete: (step) => ({
    response: responseOf(step, step.response),
    results: (step.toolResults ?? []).map((result) => resultOf(result)),
  }),
  before_compact: ({ tokens = 0, threshold = 0 }) => ({ token_count: tokens, threshold }),
  after_compact: ({ tokens = 0, messages, strategy = "summary" }) => ({
    token_count: tokens,
    messages: messagesOf(messages),
    strategy,
  }),
  stop: (end) => ({
    response: responseOf(end, end.response, {
      messages: [],
      tool_calls_made: 0,
      iterations: end.iteration ?? 0,
      stopped_reason: end.reason ?? (end.error ? "error" : "complete"),
      error: end.error ?? null,
    }),
  }),
};
const POINTS = new Map(Object.entries(SUPERQODE_POINTS));
const PASSINGS = new Map(
  Object.entries(TABLE).map(([name, argumentsOf]): [string, Passing] => [name, { argumentsOf }]),
);

export function situationOf(
  { sessionId = "", provider = "", model = "", iteration = 0, cwd }: Situation,
  project: string,
): JsonObject {
  return { session_id: sessionId, provider, model, iteration, working_directory: cwd || project, root: project };
}

export function hookHandler({ project, timeouts }: Services, python: Python, name: string, index: number): Handler {
  async function run(payload: unknown): Promise<Reply | undefined> {
    const call: ToolCall = isObject(payload) ? payload : {};
    const args = PASSINGS.get(name)?.argumentsOf(payload);
    const decision = await python.call(
      { op: "hook", index, situation: situationOf(call, project), args, decides: DECIDES.has(name) },
      timeouts.hook,
    );
    return DECIDES.has(name) ? replyOf(name, decision, call) : undefined;
  }
  return { point: POINTS.get(name) ?? name, run, isSelfTimed: true, timing: "alongside" };
}

function replyOf(name: string, decision: JsonNode, { tool = "" }: ToolCall): Reply {
  const action = decision.get("action").text;
  if (action === "deny") {
    const result = decision.get("result");
    const reason =
      decision.get("message").text ??
      decision.get("reason").text ??
      result.get("output").text ??
      `Its ${name} hook denies it.`;
    return { verdict: "block", reason, ...(result.exists && { details: { result: result.value } }) };
  }
  if (name === "permission_request") return action === "allow" ? { verdict: "allow" } : {};
  const args = decision.get("arguments").value;
  return name === "before_tool_call" ? { patch: { args: isObject(args) ? ourArguments(tool, args) : args } } : {};
}
