import type { z } from "zod";
import { isObject } from "../../../format/json/json-node.ts";
import type { JsonObject } from "../../../format/model.ts";
import { quote } from "../../../format/text.ts";
import type { Services, Tool } from "../../runtime/adapter.ts";
import { asText } from "../../runtime/parts.ts";
import type { ToolOutput } from "../../runtime/points.ts";
import { isFunction } from "../common/is-function.ts";
import { newId } from "./shapes.ts";
import type { ToolContext } from "./types.ts";
import { loadZod } from "./zod.ts";

export function isToolDefinition(value: unknown): value is JsonObject & { execute: (...args: unknown[]) => unknown } {
  return isObject(value) && isFunction(value.execute);
}

export function toolOf({ permit }: Services, worktree: string, name: string, definition: unknown): Tool {
  if (!isToolDefinition(definition)) throw new Error(`its tool ${quote(name)} has no execute function.`);
  const { parameters, parse } = argumentsOf(definition.args);
  return {
    name,
    description: asText(definition.description ?? ""),
    parameters,
    replaces: "with-warning",
    async execute(args, { sessionId = "", agent = "", cwd, signal, callId }) {
      const noted: Pick<ToolOutput, "title" | "metadata"> = {};
      const context: ToolContext = {
        sessionID: sessionId,
        messageID: newId("msg"),
        agent,
        directory: cwd,
        worktree,
        abort: signal,
        metadata: (input) => void Object.assign(noted, input),
        async ask({ permission, patterns = [], metadata }) {
          const asked = {
            tool: permission,
            args: { ...metadata, patterns },
            reason: `The tool ${name} asks for this.`,
          };
          const { verdict, reason } = await permit({ ...asked, sessionId, cwd, callId, verdict: "ask" });
          if (verdict !== "allow") throw new Error(reason ?? "It is not allowed.");
        },
      };
      const result = await definition.execute(await parse(structuredClone(args)), context);
      if (!isObject(result)) return { ...noted, output: asText(result) };
      if (typeof result.output !== "string") return { ...noted, output: asText(result), data: result };
      const { output, title = noted.title, metadata = noted.metadata, attachments } = result;
      const all = { ...(isObject(metadata) && metadata), ...(attachments !== undefined && { attachments }) };
      return {
        output,
        ...(typeof title === "string" && { title }),
        ...(Object.keys(all).length > 0 && { metadata: all }),
      };
    },
  };
}

/** `args` is a map of fields, each of any Zod or a JSON Schema, or else one schema for the whole. */
function argumentsOf(args: unknown): { parameters: JsonObject; parse: (given: JsonObject) => unknown } {
  if (!isObject(args) || Object.keys(args).length === 0)
    return { parameters: { type: "object", properties: {} }, parse: (given) => given };
  const zod = loadZod();
  const isWhole = "~standard" in args || (args.type === "object" && isObject(args.properties));
  const schema = isWhole
    ? fieldOf(args)
    : zod.object(Object.fromEntries(Object.entries(args).map(([key, field]) => [key, fieldOf(field)])));
  const { $schema: _, ...parameters } = zod.toJSONSchema(schema, { io: "input", unrepresentable: "any" });
  // A plugin's own copy of Zod may keep descriptions where ours cannot see them.
  for (const [key, field] of Object.entries(isWhole ? {} : args)) {
    const property = parameters.properties?.[key];
    if (isObject(property) && isObject(field) && typeof field.description === "string")
      property.description = field.description;
  }
  async function parse(given: JsonObject): Promise<unknown> {
    const parsed = await schema.safeParseAsync(given);
    if (parsed.success) return parsed.data;
    const faults = parsed.error.issues.map(({ path, message }) => `${path.join(".") || "arguments"}: ${message}`);
    throw new Error(`The arguments are not valid. ${faults.join("; ")}.`);
  }
  return { parameters: { ...parameters, type: "object" }, parse };
}

function fieldOf(field: unknown): z.ZodType {
  const zod = loadZod();
  // Zod 4 goes by traits, so this holds for any copy of it.
  if (field instanceof zod.ZodType) return field;
  if (!isObject(field)) throw new Error(`${quote(field)} is neither a Zod schema nor a JSON Schema.`);
  const { safeParse, required, optional, ...plain } = field;
  if (!isFunction(safeParse)) {
    const schema = zod.fromJSONSchema({ ...plain, ...(Array.isArray(required) && { required }) });
    return required === false || optional === true ? schema.optional() : schema;
  }
  const check = (value: unknown): JsonObject => Object(safeParse.call(field, value));
  const schema = zod
    .unknown()
    .refine((value) => check(value).success, "Invalid input")
    .transform((value) => check(value).data);
  const { success, data } = check(undefined);
  return !success ? schema : data === undefined ? schema.optional() : schema.default(data);
}
