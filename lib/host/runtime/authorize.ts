// The steps before a tool runs: tool.before, permission.check, permission.prompt, the user, permission.result.
import { isDeepStrictEqual } from "node:util";
import { errorCode, errorMessage } from "../../format/errors.ts";
import type { Services } from "./adapter.ts";
import type { Outcome, PermissionRequest, ToolCall, Verdict } from "./points.ts";
import type { Runtime } from "./types.ts";
import { ourName } from "./vocabulary.ts";

type Decision = Outcome<PermissionRequest>;
type Needs = Pick<Services, "emit" | "port" | "options"> & { signal?: AbortSignal };

export async function authorize(
  services: Needs,
  { signal, ...call }: Parameters<Runtime["authorize"]>[0],
): Promise<Decision> {
  signal?.throwIfAborted();
  const request = {
    callId: crypto.randomUUID(),
    args: {},
    ...call,
    verdict: call.verdict ?? ownVerdict(services, call),
  };
  const deciding = guard(services, request).then((guarded) => settle({ ...services, signal }, guarded));
  if (!signal) return deciding;
  const done = new AbortController();
  const cancelled = new Promise<never>((_, reject) =>
    signal.addEventListener("abort", () => reject(signal.reason), { signal: done.signal }),
  );
  return Promise.race([deciding, cancelled]).finally(() => done.abort());
}

export async function permit(services: Needs, request: PermissionRequest): Promise<Decision> {
  const payload = ownVerdict(services, request) === "block" ? { ...request, verdict: "block" as const } : request;
  return settle(services, await check(services, { verdict: "continue", payload, context: [], reason: null }));
}

/** What the embedder's rules say of a name holds for whatever answers to it, and for a command's inline shell. */
function ownVerdict({ options }: Needs, { tool = "" }: ToolCall): Verdict | undefined {
  return options.tools?.find(({ name }) => ourName(name) === ourName(tool))?.verdict;
}

async function guard(services: Needs, request: PermissionRequest): Promise<Decision> {
  const before = await services.emit("tool.before", request);
  return before.verdict === "block" ? before : check(services, before);
}

/** A plugin's `allow` lifts the embedder's `ask`, and never another plugin's. */
async function check({ emit }: Needs, before: Decision): Promise<Decision> {
  const { verdict: own = "continue", reason } = before.payload;
  const current = own === "block" || before.verdict === "continue" ? own : before.verdict;
  const checked = await emit("permission.check", { ...before.payload, verdict: current });
  const isRewritten = !isDeepStrictEqual(checked.payload.args, before.payload.args);
  const opinions = [checked, before].filter((each) => each === checked || each.verdict !== "allow" || !isRewritten);
  const [strongest] = (["block", "ask", "allow"] as const).flatMap((verdict) =>
    opinions.filter((opinion) => opinion.verdict === verdict),
  );
  const decision = strongest ?? { ...checked, verdict: own, reason: reason ?? null };
  return { ...joined(before, checked, decision), payload: { ...checked.payload, verdict: own } };
}

async function settle(services: Needs, guarded: Decision): Promise<Decision> {
  if (guarded.verdict === "continue") return { ...guarded, verdict: "allow" };
  if (guarded.verdict === "allow") return guarded;
  const decision = guarded.verdict === "ask" ? await prompt(services, guarded) : guarded;
  const { payload, verdict, reason } = decision;
  const reply = verdict === "allow" ? "once" : "reject";
  const result = { ...payload, requestId: payload.callId, reply, reason: reason ?? undefined } as const;
  return joined(decision, await services.emit("permission.result", result), decision);
}

async function prompt(services: Needs, asked: Decision): Promise<Decision> {
  const request = { ...asked.payload, verdict: asked.verdict, reason: asked.reason ?? undefined };
  const answer = await services.emit("permission.prompt", request);
  let decision = joined(asked, answer, answer.verdict === "continue" ? asked : answer);
  if (answer.verdict === "block") return decision;
  if (!isDeepStrictEqual(answer.payload.args, request.args)) {
    // No guard has seen these arguments.
    const again = await guard(services, { ...asked.payload, args: answer.payload.args, verdict: "continue" });
    const isObjected = again.verdict === "ask" || again.verdict === "block";
    decision = joined(decision, again, isObjected ? again : { ...decision, payload: again.payload });
  }
  if (decision.verdict === "block") return decision;
  // Only the user can make up for a guard that failed.
  const [failure] = decision.failures ?? [];
  if (decision.verdict === "allow" && !failure) return decision;
  const { plugin, reason } = failure ? { plugin: failure.plugin, reason: failure.message } : decision;
  const refused = (why: string): Decision => ({
    ...decision,
    plugin,
    verdict: "block",
    reason: reason ? `${reason.replace(/(?<![.?!])$/, ".")} ${why}` : why,
  });
  services.signal?.throwIfAborted();
  try {
    const ask = services.port(plugin ?? "The agent", "ask", "ask you about a tool call");
    const isAgreed: unknown = await ask(
      { ...decision.payload, verdict: "ask", reason: reason ?? undefined, plugin },
      services.signal,
    );
    return isAgreed === true ? { ...decision, verdict: "allow", reason: null } : refused("The user did not allow it.");
  } catch (error) {
    const isAbsent = errorCode(error) === "missing-port";
    return refused(
      `It needs the user's approval, and ${isAbsent ? "nobody can be asked." : `asking failed: ${errorMessage(error)}`}`,
    );
  }
}

/** The verdict of `decision`, with all else that two steps have said. */
function joined(first: Outcome<unknown>, second: Outcome<unknown>, decision: Decision): Decision {
  const failures = [...(first.failures ?? []), ...(second.failures ?? [])];
  const halt = first.halt ?? second.halt;
  return {
    ...decision,
    context: [...first.context, ...second.context],
    ...(halt !== undefined && { halt }),
    ...(failures.length > 0 && { failures }),
  };
}
