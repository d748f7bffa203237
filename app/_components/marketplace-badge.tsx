import { Library } from "lucide-react";
import type { ReactNode } from "react";
import type { Marketplace } from "../../lib/format/reports.ts";
import { TrustBadge } from "./trust-badge.tsx";

export const COLLECTION_MEANING = "Its curators picked these from other marketplaces. Each keeps its own trust level.";

/** A collection has no trust level of its own. */
export function MarketplaceBadge({
  marketplace,
}: {
  marketplace: Pick<Marketplace, "collection" | "trust">;
}): ReactNode {
  if (!marketplace.collection) return <TrustBadge trust={marketplace.trust} />;
  return (
    <span
      title={COLLECTION_MEANING}
      className="bg-well text-muted inline-flex shrink-0 items-center gap-1 rounded-full px-2 py-0.5 text-xs font-medium"
    >
      <Library aria-hidden size={12} />
      collection
    </span>
  );
}
