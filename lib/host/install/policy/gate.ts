// The one question that installing and loading both ask: is this release revoked, or against a policy?
import { isPlugportError, PlugportError } from "../../../format/errors.ts";
import { nameKey } from "../../../format/identity.ts";
import { withdrawn } from "../../../format/withdrawn.ts";
import type { Entry, State } from "../state/state.ts";
import { readPolicies, type Policy } from "./read-policies.ts";
import { breachOf, isVouchedFor, type Subject } from "./rules.ts";
import { readStandings } from "./standings.ts";

export interface Requirement {
  /** In lower case. Null for a policy that cannot be read, and so may require anything. */
  id: string | null;
  isMetBy(subject: Subject): boolean;
  /** Says that it is not met. */
  fault: PlugportError;
  file: string;
}

export interface Gate {
  refusalOf(subject: Subject): PlugportError | null;
  requirements: Requirement[];
}

/** `project` is null where the project's own policy does not count. */
export function openGate(home: string, project: State | null): Gate {
  const standings = readStandings(home);
  let policies: Policy[];
  try {
    policies = readPolicies(project);
  } catch (error) {
    if (!isPlugportError(error)) throw error;
    return { refusalOf: () => error, requirements: [{ id: null, isMetBy: () => false, fault: error, file: "" }] };
  }
  return {
    refusalOf(subject) {
      const revocation = standings.revocationOf(subject);
      if (revocation)
        return withdrawn({ id: subject.id, version: subject.version ?? "", status: "revoked", ...revocation });
      return policies.flatMap((policy) => breachOf(policy, subject, standings.trustOf(subject)) ?? [])[0] ?? null;
    },
    requirements: policies.flatMap((policy) =>
      (policy.required ?? []).map((id) => ({
        id,
        file: policy.file,
        isMetBy: (subject) => nameKey(subject.id) === id && isVouchedFor(policy, subject, standings.trustOf(subject)),
        fault: new PlugportError(
          "policy-required",
          `${id} is "required" by ${policy.file}, and is not running, so tool calls are blocked.`,
          `Run \`plugport install ${id} --enable --registry ${policy.registries[0]}\`, or if it is installed, \`plugport doctor\`.`,
        ),
      })),
    ),
  };
}

/** The project's own policy counts for its own scope. */
export function gateOf(home: string, state: State): Gate {
  return openGate(home, state.scope === "project" ? state : null);
}

export function requirePassage(gate: Gate, subject: Subject): void {
  const refusal = gate.refusalOf(subject);
  if (refusal) throw refusal;
}

/** A copy that does not meet the requirement, or that may not run, can go. */
export function refuseIfRequired(gate: Gate, { id, wanted, locked }: Entry, change: string): void {
  const subject = { ...locked, id };
  const requirement =
    wanted.enabled && !gate.refusalOf(subject) && gate.requirements.find((each) => each.isMetBy(subject));
  if (requirement)
    throw new PlugportError(
      "policy-required",
      `${id} is "required" by ${requirement.file}, so you cannot ${change}.`,
      "Ask whoever keeps that policy.",
    );
}
