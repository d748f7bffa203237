import { TRUST_LEVELS, type Trust } from "./model.ts";

export const TRUST_MEANINGS: Record<Trust, string> = {
  official: "The registry's operator vouches for this marketplace.",
  verified: "Its publisher proved control of the repository.",
  community: "Listed, with no proof of who publishes it.",
};

/** A marketplace's own claim can lower what the registry granted, and never raise it. */
export function effectiveTrust(granted: Trust, claimed: Trust | null): Trust {
  return claimed && TRUST_LEVELS.indexOf(claimed) < TRUST_LEVELS.indexOf(granted) ? claimed : granted;
}
