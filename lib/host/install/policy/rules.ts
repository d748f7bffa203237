import { PlugportError } from "../../../format/errors.ts";
import { nameKey } from "../../../format/identity.ts";
import { TRUST_LEVELS, type Trust } from "../../../format/model.ts";
import type { Policy } from "./read-policies.ts";
import { registryKey } from "./standings.ts";
import type { Subject } from "./subject.ts";

const ADMIN_HINT = "Do without it, or ask whoever keeps that policy.";
const SYNC_HINT = "Run `plugport sync` while the registry can be reached.";

/** A lockfile can say anything, so an id and a trust level count only as a named registry gave them for that release. */
export function isVouchedFor(policy: Policy, subject: Subject, trust: Trust | null): boolean {
  return trust !== null && isNamedRegistry(policy, subject);
}

export function isNamedRegistry({ registries }: Policy, { registry }: Subject): boolean {
  return registry !== undefined && registries.includes(registryKey(registry));
}

/** The first rule that the plugin breaks. `trust` is its registry's last word on this release. */
export function breachOf(policy: Policy, subject: Subject, trust: Trust | null): PlugportError | null {
  const { file, registries, blocked = [], allowed, required = [], minimumTrust = "community" } = policy;
  const { id, version, registry } = subject;
  const refusal = (rule: string, why: string, hint = ADMIN_HINT): PlugportError =>
    new PlugportError(
      "policy-refused",
      `${id}${version ? `@${version}` : ""} is refused by ${rule} in ${file}${why}.`,
      hint,
    );
  const unvouched = (rule: string): PlugportError =>
    isNamedRegistry(policy, subject)
      ? refusal(rule, `: ${registry} has not confirmed this release`, SYNC_HINT)
      : refusal(rule, `: it comes from ${registry ?? "no registry"}, and only ${registries.join(" or ")} counts`);
  const isVouched = isVouchedFor(policy, subject, trust);

  const block = blocked.find((pattern) => isBlockedBy(pattern, subject));
  if (block) return refusal(`"blocked": "${block}"`, "");
  if (allowed) {
    const matching = [...allowed, ...required].filter((pattern) => matches(pattern, id));
    if (matching.length === 0) return refusal('"allowed"', ", which does not list it");
    const isDirect = registry === undefined && matching.some((pattern) => pattern.startsWith("direct/"));
    if (!isVouched && !isDirect) return unvouched('"allowed"');
  }
  if (minimumTrust === "community") return null;
  const rule = `"minimumTrust": "${minimumTrust}"`;
  if (!isVouched || trust === null) return unvouched(rule);
  return TRUST_LEVELS.indexOf(trust) < TRUST_LEVELS.indexOf(minimumTrust) ? refusal(rule, `: it is ${trust}`) : null;
}

function isBlockedBy(
  pattern: string,
  { id, renamedFrom = [], version, declaredVersion, digest, release }: Subject,
): boolean {
  if (pattern.startsWith("sha256:")) return pattern === digest || pattern === release;
  const [, name = "", blockedVersion] = /^(.*?)(?:@(\d[^/]*))?$/.exec(pattern) ?? [];
  const isVersion =
    !blockedVersion || [version, declaredVersion].some((each) => each?.toLowerCase() === blockedVersion);
  return isVersion && [id, ...renamedFrom].some((each) => matches(name, each));
}

function matches(pattern: string, id: string): boolean {
  const partsOf = (text: string): string[] => [text.slice(0, text.indexOf("/")), text.slice(text.indexOf("/") + 1)];
  const parts = partsOf(nameKey(id));
  return partsOf(pattern).every((part, at) => part === "*" || part === parts[at]);
}
