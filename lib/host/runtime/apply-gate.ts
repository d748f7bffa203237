import type { Diagnostic } from "../../format/model.ts";
import type { Gate } from "../install/policy/gate.ts";
import type { Candidate, Wanted } from "./candidate.ts";
import { diagnosticOf } from "./reporter.ts";

/** Tool calls are blocked while the candidate with this key does not run. Null when no candidate would do. */
export interface Needed {
  key: string | null;
  fault: Diagnostic;
}

export type Gated = Wanted & { needed: Needed[] };

/** A refused plugin stays a candidate that fails to start, so that what it guarded is not left open. */
export function applyGate(gate: Gate, wanted: Wanted): Gated {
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
      fault: diagnosticOf(requirement.faultAmong(wanted.candidates.map(({ subject }) => subject))),
    })),
  };
}

/** For safe mode, which a user chooses, and so must be no way round a policy. */
export function onlyRequired({ candidates, needed, held }: Gated): Gated {
  const keys = new Set(needed.map(({ key }) => key));
  // Each stands after its dependencies.
  for (const { key, after } of candidates.toReversed()) if (keys.has(key)) for (const each of after) keys.add(each);
  return { candidates: candidates.filter(({ key }) => keys.has(key)), idle: [], problems: [], needed, held };
}
