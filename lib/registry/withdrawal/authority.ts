import type { Authority, Withdrawal } from "../../../db/schema.ts";
import { forbidden } from "../access.ts";

const RANKS: Record<Authority, number> = { submitter: 0, owner: 1, operator: 2 };

export function mayReplace(authority: Authority, earlier: Withdrawal | null | undefined): boolean {
  return !earlier || RANKS[authority] >= RANKS[earlier.authority];
}

export function requireRank(authority: Authority, earlier: Withdrawal | null): void {
  if (mayReplace(authority, earlier)) return;
  const who = earlier?.authority === "operator" ? "The operator" : "A verified owner";
  throw forbidden(`${who} withdrew it, and you cannot change that.`, "Ask the operator.");
}
