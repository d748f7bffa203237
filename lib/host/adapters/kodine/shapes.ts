// Our payloads in the shapes that Kodine plugins read.
import { isObject, JsonNode } from "../../../format/json/json-node.ts";
import type { JsonObject } from "../../../format/model.ts";
import { asText, textOfParts } from "../../runtime/parts.ts";
import type { Message, Part, Situation, ToolCall } from "../../runtime/points.ts";

/** The release of opencode, which Kodine is built on, whose types Plugport follows. */
export const KODINE_VERSION = "1.19.6";

export interface KodineMessage {
  info: JsonObject & { id: string };
  parts: Part[];
}

let count = 0;

/** They sort in the order that they were made, as Kodine's do. */
export function newId(prefix: string): string {
  return `${prefix}_${Date.now().toString(36)}${(count++).toString(36).padStart(6, "0")}`;
}

export function modelOf({ model = "", provider = "" }: Situation): JsonObject {
  return { id: model, modelID: model, providerID: provider };
}

export function sessionOf(id: string, directory: string, projectID: string): JsonObject {
  const now = Date.now();
  return { id, projectID, directory, title: "", version: KODINE_VERSION, time: { created: now, updated: now } };
}

export function messageOf(situation: Situation, role: string, parts: Part[], id = newId("msg")): KodineMessage {
  const { sessionId: sessionID = "", agent = "", model = "", provider = "" } = situation;
  const own =
    role === "user"
      ? { agent, ...(model && { model: { providerID: provider, modelID: model } }) }
      : {
          providerID: provider,
          modelID: model,
          cost: 0,
          tokens: { input: 0, output: 0, reasoning: 0, cache: { read: 0, write: 0 } },
        };
  return {
    info: { id, sessionID, role, time: { created: Date.now() }, ...own },
    parts: parts.map((part) => ({ id: newId("prt"), sessionID, messageID: id, ...structuredClone(part) })),
  };
}

export function toolPart({ callId = "", tool = "", args = {} }: ToolCall, state: JsonObject): Part {
  return {
    type: "tool",
    callID: callId,
    tool,
    state: { status: "completed", input: args, title: "", metadata: {}, ...state },
  };
}

export function inKodineForm(situation: Situation, message: Message, at: number): KodineMessage {
  const { role, content, name, toolCallId, synthetic, id = `msg_${at}` } = message;
  if (role === "tool")
    return messageOf(situation, "assistant", [toolPart({ tool: name, callId: toolCallId }, { output: content })], id);
  const parts = Array.isArray(content) ? content : [{ type: "text", text: content ?? "", synthetic }];
  return messageOf(situation, role, parts, id);
}

/** `original` is the message that it was made from, whose other fields stay. */
export function fromKodineForm(edited: unknown, original: Message | undefined): Message {
  const node = JsonNode.of(edited, "");
  const parts = node.get("parts");
  if (original?.role === "tool") return { ...original, content: asText(parts.get(0).get("state").get("output").value) };
  const role = node.get("info").get("role").text ?? "user";
  const content = Array.isArray(original?.content) ? withoutIds(parts.value) : textOfParts(parts.value);
  // Content that came as a list of parts, or as null, goes back so.
  return Object.assign({ role, content: "" }, original, { role }, (content !== "" || original?.content) && { content });
}

export function withoutIds(parts: unknown): unknown {
  const strip = (part: JsonObject): JsonObject =>
    Object.fromEntries(Object.entries(part).filter(([key]) => !/^(id|sessionID|messageID)$/.test(key)));
  return Array.isArray(parts)
    ? structuredClone(parts.map((part: unknown) => (isObject(part) ? strip(part) : part)))
    : parts;
}

/** What a permission is asked for. */
export function permissionOf({ tool = "", args = {}, callId = "", sessionId = "" }: ToolCall): JsonObject {
  const subject = args.command ?? args.filePath ?? args.url ?? args.pattern ?? args.patterns ?? [];
  const patterns = [subject].flat().map(asText);
  return {
    id: callId,
    type: tool,
    permission: tool,
    pattern: patterns[0],
    patterns,
    always: [],
    sessionID: sessionId,
    messageID: "",
    callID: callId,
    tool: { messageID: "", callID: callId },
    title: patterns[0] ?? tool,
    metadata: structuredClone(args),
    time: { created: Date.now() },
  };
}
