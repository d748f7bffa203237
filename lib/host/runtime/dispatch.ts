import { errorMessage } from "../../format/errors.ts";
import type { JsonObject } from "../../format/model.ts";
import type { Outcome, ToolCall, Verdict } from "./types.ts";

/** What any adapter reduces a hook's answer to. */
export interface Reply {
  verdict: Verdict;
  reason?: string;
  args?: JsonObject;
  context?: string;
}

export interface Guard {
  plugin: string;
  /** Throwing means that the guard failed, which is never taken for approval. */
  check(call: ToolCall): Promise<Reply>;
}

const STRENGTH: Verdict[] = ["continue", "allow", "ask", "block"];

/** Asks each guard in order, with the arguments as the one before left them. The first block ends it. */
export async function dispatch(guards: Guard[], call: ToolCall): Promise<Outcome<ToolCall>> {
  let payload = call;
  let decision: Pick<Outcome<ToolCall>, "verdict" | "reason" | "plugin"> = { verdict: "continue", reason: null };
  const context: string[] = [];
  for (const guard of guards) {
    const reply = await guard.check(payload).catch((error: unknown): Reply => ({
      verdict: "ask",
      reason: `A hook of ${guard.plugin} failed: ${errorMessage(error)}`,
    }));
    if (reply.context) context.push(reply.context);
    if (reply.args) {
      payload = { ...payload, args: reply.args };
      // An earlier hook allowed other arguments than these.
      if (decision.verdict === "allow") decision = { verdict: "continue", reason: null };
    }
    if (STRENGTH.indexOf(reply.verdict) > STRENGTH.indexOf(decision.verdict)) {
      decision = { verdict: reply.verdict, reason: reply.reason ?? null, plugin: guard.plugin };
    }
    if (decision.verdict === "block") break;
  }
  const { verdict, ...why } = decision;
  return { verdict, payload, context, ...why };
}
