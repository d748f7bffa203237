import { errorMessage, isPlugportError, PlugportError } from "../../format/errors.ts";
import type { Diagnostic, Format } from "../../format/model.ts";
import type { Guarded } from "../../format/plugin/guarded.ts";
import { on, type Adapter, type Handler, type Services } from "./adapter.ts";
import type { Candidate } from "./candidate.ts";
import { createLifetime } from "./lifetime.ts";
import { DOWNCITY_GATE } from "./native-names.ts";
import type { Point } from "./points.ts";
import type { Member } from "./registrations.ts";
import { diagnosticOf } from "./reporter.ts";

export interface Started extends Member {
  fault?: Diagnostic;
}

const GUARD_POINTS: Record<Guarded, Point[]> = {
  tools: ["tool.before", "permission.check"],
  prompts: ["prompt.authorize"],
};

/** All or nothing: what a plugin began before it failed is ended, and none of it is registered. */
export async function startPlugin(
  services: Services,
  adapterOf: (format: Format) => Promise<Adapter>,
  candidate: Candidate,
  { isRunning, isDormant }: { isRunning: (key: string) => boolean; isDormant?: boolean },
): Promise<Started> {
  const { id, format } = candidate;
  const member: Started = { id, format, isRunning: true, activation: {}, lifetime: createLifetime() };
  try {
    const { warnings, ...placed } = await candidate.load(isRunning);
    for (const warning of [...warnings, ...placed.plugin.faults]) services.report(id, warning);
    const adapter = await adapterOf(placed.plugin.format);
    const { lifetime } = member;
    const activation = await lifetime
      .within(services.timeouts.start, () => adapter.activate({ ...placed, id, lifetime, isDormant }))
      .catch((error: unknown) => Promise.reject(notStarted(id, error)));
    return { ...member, format: placed.plugin.format, activation };
  } catch (error) {
    await stopPlugin(services, member);
    const fault = diagnosticOf(error);
    services.report(id, fault);
    const reason = `${id} is enabled but not running. ${fault.message} ${fault.hint}`;
    return { ...standIn(id, candidate.guarded(), reason), format, fault };
  }
}

export function stopPlugin({ report }: Services, { id, lifetime }: Member): Promise<void> {
  return lifetime.end((error) => {
    const message = `${id} failed as it stopped: ${errorMessage(error)}`;
    report(id, { severity: "warning", code: "stop-failed", message, hint: "Its processes were ended all the same." });
  });
}

/** The user counts on a guard, so its absence must not let every call through. */
export function standIn(id: string, guarded: Guarded[], reason: string, verdict: "ask" | "block" = "ask"): Member {
  const handlers = [...new Set(guarded)]
    .flatMap((kind) => GUARD_POINTS[kind])
    .map((point): Handler => on(point, () => ({ verdict, reason, isFailure: true })));
  // Downcity's own point knows no `ask`.
  if (guarded.includes("prompts"))
    handlers.push({ point: DOWNCITY_GATE, run: () => ({ verdict: "block", reason, isFailure: true }) });
  return { id, format: "claude", isRunning: false, activation: { handlers }, lifetime: createLifetime() };
}

function notStarted(id: string, error: unknown): PlugportError {
  const { code, hint } = diagnosticOf(error);
  const message = errorMessage(error);
  return isPlugportError(error) && message.startsWith(`${id} `)
    ? error
    : new PlugportError(code, `${id} did not start: ${message}`, hint);
}
