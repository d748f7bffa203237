import type { Diagnostic } from "../../format/model.ts";
import type { Gate } from "../install/policy/gate.ts";
import type { Candidate, Wanted } from "./candidate.ts";
import { diagnosticOf } from "./reporter.ts";

/** Tool calls are blocked while the candidate with this key does not run. Null when no candidate would do. */
export interface Needed {
  key: string | null;
  fault: Diagnostic;
}

/** A refused plugin stays a candidate that fails to start, so that what it guarded is not left open. */
export function applyGate(gate: Gate, wanted: Wanted): Wanted & { needed: Needed[] } {
  function gated(candidate: Candidate): Candidate {
    const { subject, basis } = candidate;
    const refusal = gate.refusalOf(subject);
    if (refusal) return { ...candidate, basis: [basis, refusal.message], load: () => Promise.reject(refusal) };
    if (!gate.requirements.some((requirement) => requirement.isMetBy(subject))) return candidate;
    // Switching its hooks off would be a way round the rule.
    const load: Candidate["load"] = async (isRunning) => ({ ...(await candidate.load(isRunning)), isOn: () => true });
    return { ...candidate, basis: [basis, "required"], load };
  }
  return {
    ...wanted,
    candidates: wanted.candidates.map(gated),
    idle: wanted.idle.map((each) => ({ ...each, dormant: each.dormant && gated(each.dormant) })),
    needed: gate.requirements.map((requirement) => ({
      key: wanted.candidates.find(({ subject }) => requirement.isMetBy(subject))?.key ?? null,
      fault: diagnosticOf(requirement.fault),
    })),
  };
}
