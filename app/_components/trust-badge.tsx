import { Anchor, BadgeCheck, Users } from "lucide-react";
import type { ReactNode } from "react";
import type { Trust } from "../../lib/format/model.ts";
import { revealControls } from "../../lib/format/text.ts";
import { TRUST_MEANINGS } from "../../lib/format/trust.ts";

const ICONS = { official: Anchor, verified: BadgeCheck, community: Users };

/** `foreignOwner` is whose files these are, when the level is about someone else. */
export function TrustBadge({ trust, foreignOwner }: { trust: Trust; foreignOwner?: string | null }): ReactNode {
  const Icon = ICONS[trust];
  const colours = trust === "community" ? "bg-well text-muted" : "bg-accent-soft text-accent";
  return (
    <>
      <span
        title={TRUST_MEANINGS[trust]}
        className={`inline-flex shrink-0 items-center gap-1 rounded-full px-2 py-0.5 text-xs font-medium ${colours}`}
      >
        <Icon aria-hidden size={12} />
        {trust}
      </span>
      {foreignOwner && (
        <span
          title="The trust level is its marketplace’s. These files are kept by someone else."
          className="text-caution min-w-0 text-xs"
        >
          files from {revealControls(foreignOwner)}
        </span>
      )}
    </>
  );
}
