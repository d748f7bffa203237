// The one question that installing and loading both ask: is this release revoked, or against a policy?
import { DEFAULT_REGISTRY } from "../../../format/defaults.ts";
import { isPlugportError, PlugportError } from "../../../format/errors.ts";
import { nameKey, nameOf, splitId } from "../../../format/identity.ts";
import { shellWord } from "../../../format/text.ts";
import { because } from "../../../format/withdrawn.ts";
import type { Entry, State } from "../state/state.ts";
import { readPolicies, type Policy } from "./read-policies.ts";
import { breachOf, isNamedRegistry, isVouchedFor } from "./rules.ts";
import { readStandings, type Standings } from "./standings.ts";
import { subjectOf, type Subject } from "./subject.ts";

export interface Requirement {
  isMetBy(subject: Subject): boolean;
  /** Says why it is not met, given the plugins that are enabled. */
  faultAmong(enabled: Subject[]): PlugportError;
  file: string;
}

export interface Gate {
  refusalOf(subject: Subject): PlugportError | null;
  /** The system's first. */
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
    // It may require anything.
    return { refusalOf: () => error, requirements: [{ isMetBy: () => false, faultAmong: () => error, file: "" }] };
  }
  return {
    refusalOf(subject) {
      const revocation = revocationOf(standings, subject);
      if (revocation || policies.length === 0) return revocation;
      const trust = standings.trustOf(subject);
      // Giving it another id in the lockfile must not shake a block off.
      const others = [...(subject.renamedFrom ?? []), ...(trust === null ? standings.idsOf(subject) : [])];
      // Nor must listing it in a collection, whose entries are renamed with their origins.
      const origins = [subject.origin, standings.originOf(subject)].flatMap((origin) =>
        origin ? [origin, ...others.map((id) => `${splitId(origin).marketplace}/${nameOf(id)}`)] : [],
      );
      const renamedFrom = [...others, ...origins];
      return policies.flatMap((policy) => breachOf(policy, { ...subject, renamedFrom }, trust) ?? [])[0] ?? null;
    },
    requirements: policies.flatMap((policy) =>
      (policy.required ?? []).map((id) => requirementOf(standings, policy, id)),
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

/** A copy that does not meet the requirement, or that may not run, is held by none. */
export function requirementOn(gate: Gate, { scope }: State, entry: Entry): Requirement | undefined {
  const subject = subjectOf(entry, scope);
  const mayRun = entry.wanted.enabled && !gate.refusalOf(subject);
  return mayRun ? gate.requirements.find((requirement) => requirement.isMetBy(subject)) : undefined;
}

export function refuseIfRequired(home: string, state: State, entry: Entry, change: string): void {
  const requirement = requirementOn(gateOf(home, state), state, entry);
  if (requirement)
    throw new PlugportError(
      "policy-required",
      `${entry.id} is "required" by ${requirement.file}, so you cannot ${change}.`,
      "Ask whoever keeps that policy.",
    );
}

function revocationOf(standings: Standings, subject: Subject): PlugportError | null {
  const { id, version, registry, scope } = subject;
  const { reason, lastGood } = standings.revocationOf(subject) ?? {};
  if (reason === undefined && registry !== undefined && standings.mayHaveLost(subject))
    return new PlugportError(
      "revocations-damaged",
      `Your record of revocations was damaged, so it is not known whether ${id} is revoked.`,
      "Run `plugport audit` here, which asks again.",
    );
  if (reason === undefined) return null;
  const inScope = scope === "user" ? " --scope user" : "";
  const from = registry && registry !== DEFAULT_REGISTRY ? ` --registry ${shellWord(registry)}` : "";
  const good = lastGood
    ? `the last good release with \`plugport install ${shellWord(`${id}@${lastGood}`)}${inScope}${from}\``
    : "";
  return new PlugportError(
    "release-revoked",
    `${id}@${version} is revoked${because(reason)}`,
    `Look for a newer one with \`plugport update ${id} --latest${inScope}\`, ${good && `take ${good}, `}or uninstall it.`,
  );
}

function requirementOf(standings: Standings, policy: Policy, id: string): Requirement {
  const isMetBy = (subject: Subject): boolean =>
    nameKey(subject.id) === id && isVouchedFor(policy, subject, standings.trustOf(subject));
  const install = `Run \`plugport install ${id} --enable --scope user --registry ${policy.registries[0]}\`.`;
  function causeAmong(enabled: Subject[]): [why: string, hint: string] {
    const subject = enabled.find((each) => nameKey(each.id) === id);
    if (!subject)
      return ["is not enabled here", `${install} If the project has a copy, trust the project and enable that.`];
    if (!isNamedRegistry(policy, subject))
      return ["comes from a registry that it does not name", `Uninstall it. ${install}`];
    if (!isMetBy(subject)) return ["its registry has not confirmed this release", "Run `plugport sync`."];
    return ["did not start", "Run `plugport doctor --runtime`."];
  }
  return {
    file: policy.file,
    isMetBy,
    faultAmong(enabled) {
      const [why, hint] = causeAmong(enabled);
      return new PlugportError(
        "policy-required",
        `${id} is "required" by ${policy.file}, and ${why}, so tool calls are blocked.`,
        hint,
      );
    },
  };
}
