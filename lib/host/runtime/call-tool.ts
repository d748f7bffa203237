import { attempt } from "../../format/attempt.ts";
import { errorMessage, isPlugportError } from "../../format/errors.ts";
import { isObject } from "../../format/json/json-node.ts";
import { quote } from "../../format/text.ts";
import type { Services } from "./adapter.ts";
import { outputOf } from "./parts.ts";
import type { Outcome, PermissionRequest, ToolOutput, ToolStatus } from "./points.ts";
import type { Held, Toolbox } from "./toolbox.ts";
import type { Runtime, ToolResult } from "./types.ts";

type Call = Parameters<Runtime["callTool"]>[0];

/** What a model got wrong comes back as a result, so that it can try again. */
export async function callNamedTool(services: Services, toolbox: Toolbox, call: Call): Promise<ToolResult> {
  const held = await toolbox.find(String(call.tool)).catch(errorMessage);
  if (typeof held === "object") return callTool(services, held, call);
  return { status: "error", output: held ?? `There is no tool ${quote(call.tool)}.`, context: [] };
}

export async function callTool(services: Services, held: Held, { signal, ...call }: Call): Promise<ToolResult> {
  const { name, mcp = call.mcp } = held.tool;
  const decision = await attempt(() => services.authorize({ ...call, tool: name, mcp, signal })).catch(
    (error: unknown) => (signal?.aborted ? null : Promise.reject(error)),
  );
  if (decision === null || isPlugportError(decision)) {
    const output = decision ? `${decision.message} ${decision.hint}` : "The call was cancelled.";
    return { status: "error", output, context: [] };
  }

  const { verdict: _, reason: __, ...allowed } = decision.payload;
  const started = Date.now();
  const [status, result] =
    decision.verdict === "allow" ? await execute(services, held, allowed, signal) : refusal(decision);
  const after = await services.emit("tool.after", { ...allowed, status, result, durationMs: Date.now() - started });
  const { failed: ___, ...output } =
    typeof after.payload.result === "string" ? { output: after.payload.result, failed: false } : after.payload.result;
  const halt = decision.halt ?? after.halt;
  return { status, ...output, context: [...decision.context, ...after.context], ...(halt !== undefined && { halt }) };
}

async function execute(
  { project, timeouts }: Services,
  { member, tool }: Held,
  { args, ...call }: PermissionRequest,
  cancel: AbortSignal | undefined,
): Promise<[ToolStatus, ToolOutput]> {
  const stop = new AbortController();
  const abort = (): void => stop.abort();
  cancel?.addEventListener("abort", abort);
  try {
    cancel?.throwIfAborted();
    const run = async (): Promise<ToolOutput> =>
      tool.execute(args, { ...call, cwd: call.cwd || project, signal: stop.signal });
    const output = await (member ? member.lifetime.within(timeouts.tool, run) : run());
    return [output.failed ? "error" : "ok", output];
  } catch (error) {
    abort();
    return ["error", { output: errorMessage(error), failed: true }];
  } finally {
    cancel?.removeEventListener("abort", abort);
  }
}

/** A SuperQode hook may answer in the tool's place. */
function refusal({ reason, details }: Outcome<PermissionRequest>): [ToolStatus, ToolOutput] {
  const given = details?.result;
  if (isObject(given) && given.failed === false) return ["ok", { output: outputOf(given) }];
  return [
    "blocked",
    { output: given === undefined ? (reason ?? "It is not allowed.") : outputOf(given), failed: true },
  ];
}
