import { PlugportError } from "../../format/errors.ts";
import { isObject } from "../../format/json/json-node.ts";
import type { JsonObject } from "../../format/model.ts";
import { quote } from "../../format/text.ts";
import type { Services } from "./adapter.ts";
import { checkPayload, refuseSlip } from "./check-event.ts";
import { dispatch } from "./dispatch.ts";
import { NATIVE_NAMES } from "./native-names.ts";
import { inBothForms } from "./parts.ts";
import { MODES, RULES, type Rule } from "./point-rules.ts";
import type { Mode, Outcome, Point, Points } from "./points.ts";
import type { Registrations } from "./registrations.ts";
import type { Runtime } from "./types.ts";
import { inCallersWords, inOurWords } from "./vocabulary.ts";

/** How often in a row hooks may send an agent back to work. */
const MOST_CONTINUATIONS = 8;

export function createEmit(
  services: Pick<Services, "timeouts" | "track" | "report">,
  registered: () => Registrations,
): Runtime["emit"] {
  const continuations = new Map<unknown, number>();
  const plausible = new Set<string>();

  function emit<Name extends Point>(point: Name, payload?: Partial<Points[Name]>): Promise<Outcome<Points[Name]>>;
  function emit(point: string, payload?: unknown, options?: { mode?: Mode }): Promise<Outcome<unknown>>;
  async function emit(name: string, given: unknown = {}, options?: { mode?: Mode }): Promise<Outcome<unknown>> {
    const point = registered().listeners.has(name) ? name : (NATIVE_NAMES.get(name) ?? name);
    const rule = RULES.get(point);
    if (!rule) return emitOwn(point, given, options?.mode);
    let payload = checkPayload(point, rule, given);
    if (name === "PostToolUseFailure") payload.status ??= "error";
    if (point === "prompt.submit") payload = inBothForms(payload, payload);
    if (point === "prompt.submit" || point === "session.end") continuations.delete(payload.sessionId);
    if (point === "permission.check" && payload.verdict === "block") {
      const reason = typeof payload.reason === "string" ? payload.reason : "The agent's own rules forbid it.";
      return { verdict: "block", payload, context: [], reason };
    }
    if (!registered().listeners.has(point)) return { verdict: "continue", payload, context: [], reason: null };
    if (point === "run.stopping") return emitStopping(rule, payload);
    if ("tool" in rule.fields) return emitCall(point, rule, payload);
    const outcome = await send(point, rule, payload);
    // A prompt of a plugin's own replaces the agent's, and with it all that was to be added.
    if (point === "compact.before" && isObject(outcome.payload) && outcome.payload.prompt) outcome.payload.context = [];
    return outcome;
  }

  function send(point: string, rule: Rule, payload: JsonObject): Promise<Outcome<unknown>> {
    return dispatch(services, registered().listeners.get(point) ?? [], point, rule, payload);
  }

  async function emitCall(point: string, rule: Rule, call: JsonObject): Promise<Outcome<unknown>> {
    const ours: JsonObject = inOurWords(call, registered().servers);
    const outcome = await send(point, rule, ours);
    const { args, result } = isObject(outcome.payload) ? outcome.payload : ours;
    if (args !== ours.args && isObject(args)) call.args = inCallersWords(args, call);
    if (result !== ours.result) call.result = result;
    return { ...outcome, payload: call };
  }

  async function emitStopping(rule: Rule, payload: JsonObject): Promise<Outcome<unknown>> {
    const count = continuations.get(payload.sessionId) ?? 0;
    const outcome = await send("run.stopping", rule, { alreadyContinued: count > 0, ...payload });
    continuations.delete(payload.sessionId);
    if (outcome.verdict !== "block") return outcome;
    if (count < MOST_CONTINUATIONS) return (continuations.set(payload.sessionId, count + 1), outcome);
    services.report(outcome.plugin, {
      severity: "warning",
      code: "continuation-limit",
      message: `${outcome.plugin} has kept the agent working ${MOST_CONTINUATIONS} times in a row, and is now overruled.`,
      hint: "Its hook should let go when stop_hook_active is true.",
    });
    return { verdict: "continue", payload: outcome.payload, context: outcome.context, reason: null };
  }

  function emitOwn(point: string, payload: unknown, mode: Mode | undefined): Promise<Outcome<unknown>> {
    if (mode !== undefined && !Object.hasOwn(MODES, mode))
      throw new PlugportError(
        "invalid-mode",
        `${quote(mode)} is not a mode.`,
        "Give observe, change, block, resolve or notify.",
      );
    const { listeners } = registered();
    if (!listeners.has(point) && !plausible.has(point)) {
      refuseSlip(point);
      plausible.add(point);
    }
    const own = (listeners.get(point) ?? []).filter(
      ({ handler }) => handler.modes?.includes(mode) ?? mode !== "resolve",
    );
    if (mode === "resolve" && own.length !== 1) {
      const message = `${quote(point)} needs one plugin to answer it, and ${own.length} do.`;
      throw new PlugportError("unresolved-point", message, "Enable exactly one that resolves it.");
    }
    return dispatch(services, [...own, ...(listeners.get("*") ?? [])], point, MODES[mode ?? "any"], payload);
  }

  return emit;
}
