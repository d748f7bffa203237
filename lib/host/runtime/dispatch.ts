import { isDeepStrictEqual } from "node:util";
import { errorMessage } from "../../format/errors.ts";
import { isObject } from "../../format/json/json-node.ts";
import type { JsonObject } from "../../format/model.ts";
import { quote } from "../../format/text.ts";
import type { Handler, Reply, Services } from "./adapter.ts";
import type { Lifetime } from "./lifetime.ts";
import { inBothForms } from "./parts.ts";
import type { Rule } from "./point-rules.ts";
import type { Outcome, Verdict } from "./points.ts";

export interface Listener {
  plugin: string;
  handler: Handler;
  lifetime: Lifetime;
}

type Answer = Reply<unknown> | undefined | void;

const STRENGTH: Verdict[] = ["continue", "allow", "ask", "block"];

/**
 * Runs the listeners in order, each with the payload as the one before left it, until one blocks. It keeps nothing
 * between calls, so a handler may emit in its turn.
 */
export async function dispatch(
  { timeouts, track, report }: Pick<Services, "timeouts" | "track" | "report">,
  listeners: Listener[],
  point: string,
  rule: Rule,
  payload: unknown,
): Promise<Outcome<unknown>> {
  const outcome: Outcome<unknown> = { verdict: "continue", payload, context: [], reason: null };
  const call = async ({ handler, lifetime }: Listener): Promise<Answer> =>
    lifetime.within(handler.isSelfTimed ? null : timeouts.hook, () =>
      handler.run(outcome.payload, { point, verdict: outcome.verdict }),
    );
  const isAwaited = ({ handler }: Listener): boolean => rule.power !== "notifies" && handler.timing !== "afterwards";

  const early = new Map<Listener, Promise<Answer>>();
  if (rule.power === undefined && rule.changes && Object.keys(rule.changes).length === 0)
    for (const listener of listeners) if (listener.handler.timing === "alongside") early.set(listener, call(listener));
  for (const answer of early.values()) answer.catch(() => {});

  for (const listener of listeners) {
    if (!isAwaited(listener)) continue;
    const { plugin } = listener;
    try {
      const reply = await (early.get(listener) ?? call(listener));
      if (reply) take(outcome, plugin, reply, point, rule);
    } catch (error) {
      const message = `A hook of ${plugin} failed: ${errorMessage(error)}`;
      (outcome.failures ??= []).push({ plugin, message });
      if (rule.power === "guards") decide(outcome, plugin, "ask", message);
      else report(plugin, { severity: "warning", code: "hook-failed", message, hint: `It ran at ${point}.` });
    }
    if (outcome.verdict === "block") break;
  }
  for (const listener of listeners) if (!isAwaited(listener)) track(listener.plugin, call(listener));
  return outcome;
}

function take(outcome: Outcome<unknown>, plugin: string, reply: Reply<unknown>, point: string, rule: Rule): void {
  const { verdict = "continue", reason = null } = reply;
  if (verdict === "block" && rule.power === undefined) throw new Error(reason ?? "It cannot block here.");
  const next = verdict === "block" ? outcome.payload : changed(outcome.payload, reply, point, rule);
  // An earlier hook allowed something else than this.
  if (next !== outcome.payload && outcome.verdict === "allow") {
    Object.assign(outcome, { verdict: "continue", reason: null });
    delete outcome.plugin;
  }
  outcome.payload = next;
  if (reply.isFailure) (outcome.failures ??= []).push({ plugin, message: reason ?? "" });
  if (reply.context) outcome.context.push(reply.context);
  if (reply.halt !== undefined) outcome.halt ??= reply.halt;
  if (reply.details) outcome.details = { ...outcome.details, ...reply.details };
  if (verdict === "block" || rule.power === "guards") decide(outcome, plugin, verdict, reason);
}

function decide(outcome: Outcome<unknown>, plugin: string, verdict: Verdict, reason: string | null): void {
  if (STRENGTH.indexOf(verdict) > STRENGTH.indexOf(outcome.verdict))
    Object.assign(outcome, { verdict, reason, plugin });
}

/** The same object if nothing differs. */
function changed(payload: unknown, reply: Reply<unknown>, point: string, { changes, fields }: Rule): unknown {
  const { patch } = reply;
  if (changes === null && "value" in reply) return reply.value;
  if (!isObject(patch) || !isObject(payload)) return payload;
  const edits: JsonObject = {};
  for (const key of Object.keys(changes ?? patch)) {
    const [value, kind] = [patch[key], fields[key]];
    if (value === undefined || isDeepStrictEqual(value, payload[key])) continue;
    if (kind && !kind.holds(value)) throw new Error(`it set ${key} to ${quote(value)}, and not to ${kind.shown}`);
    edits[key] = value;
  }
  if (Object.keys(edits).length === 0) return payload;
  return point === "prompt.submit" ? inBothForms(payload, edits) : { ...payload, ...edits };
}
