import { PlugportError } from "./errors.ts";

interface Withdrawn {
  id: string;
  version: string;
  status: string;
  reason?: string | null;
  lastGood?: string;
}

export const LONGEST_REASON = 500;

export const WITHDRAWALS = {
  deprecate: { state: "deprecated", effect: "Whoever installs it is warned." },
  delist: { state: "delisted", effect: "It leaves search, and its releases still install by version." },
  yank: { state: "yanked", effect: "It is no longer chosen. A lockfile or its exact version still gets it." },
  revoke: { state: "revoked", effect: "Its files are no longer served, and hosts stop loading it once they hear." },
};

export type WithdrawalKind = keyof typeof WITHDRAWALS;

/** The same words from a registry and from a host, for a release that is yanked or revoked. */
export function withdrawn({ id, version, status, reason, lastGood }: Withdrawn): PlugportError {
  return new PlugportError(
    `release-${status}`,
    `${id}@${version} is ${status}${because(reason)}`,
    lastGood
      ? `The last good release is ${lastGood}: \`plugport install ${id}@${lastGood}\`.`
      : "It has no good release. Do without it until its publisher makes one.",
  );
}

/** Ends a sentence with a publisher's words, in quotes so that they cannot pass for ours. */
export function because(reason?: string | null): string {
  return reason ? `: ${JSON.stringify(reason.slice(0, LONGEST_REASON))}.` : ".";
}
