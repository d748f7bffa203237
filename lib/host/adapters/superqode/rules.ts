import type { JsonNode } from "../../../format/json/json-node.ts";
import { quote } from "../../../format/text.ts";
import { on, type Handler, type Reply } from "../../runtime/adapter.ts";
import { asText } from "../../runtime/parts.ts";
import { inDialect, ourArguments } from "../../runtime/vocabulary.ts";
import { fnmatch } from "./fnmatch.ts";

/** The first rule that matches decides. SuperQode's `ask` leaves it to the others. */
export function ruleHandler(id: string, declared: JsonNode[]): Handler {
  const rules = declared.map((rule) => {
    const [tool, pattern] = [rule.get("tool").text ?? "*", rule.get("pattern").text ?? "*"];
    const action = rule.get("action").text?.toLowerCase();
    const reason = `A rule of ${id} denies ${tool === "*" ? "a call" : tool} that matches ${quote(pattern)}.`;
    const reply: Reply =
      action === "deny" ? { verdict: "block", reason } : action === "allow" ? { verdict: "allow" } : {};
    return {
      isTool: fnmatch(tool.toLowerCase()),
      isValue: fnmatch(pattern),
      argument: rule.get("argument").text,
      reply,
    };
  });
  return on("permission.check", (call) => {
    const { tool = "", args } = call;
    const names = inDialect(call, "superqode").names.map((name) => name.toLowerCase());
    const valuesOf = (argument: string | null): unknown[] => {
      if (argument === null) return Object.keys(args).length > 0 ? Object.values(args) : [""];
      return Object.keys(ourArguments(tool, { [argument]: null })).map((key) =>
        Object.hasOwn(args, key) ? args[key] : "",
      );
    };
    return rules.find(
      ({ isTool, isValue, argument }) => names.some(isTool) && valuesOf(argument).map(asText).some(isValue),
    )?.reply;
  });
}
