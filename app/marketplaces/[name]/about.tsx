import type { ReactNode } from "react";
import type { Marketplace } from "../../../lib/format/reports.ts";
import { plural, revealControls } from "../../../lib/format/text.ts";
import { TRUST_MEANINGS } from "../../../lib/format/trust.ts";
import { Day, Facts, Literal } from "../../_components/facts.tsx";
import { COLLECTION_MEANING } from "../../_components/marketplace-badge.tsx";

interface Props {
  marketplace: Marketplace & { managed: boolean };
  feedUrl: string;
}

export function AboutCollection({ marketplace, feedUrl, waitHours }: Props & { waitHours: number }): ReactNode {
  return (
    <Facts
      facts={{
        Trust: COLLECTION_MEANING,
        Updates: `An entry that is not pinned takes a new release ${waitHours > 0 ? `once that is ${plural(waitHours, "hour")} old` : "at once"}. One that changes what runs waits for a curator.`,
        Feed: <Literal text={feedUrl} />,
        "Last changed": <Day time={marketplace.lastSuccessAt} />,
        Curators: marketplace.managed && (
          <a href={`/collections/${marketplace.name}`} className="link">
            Curate it
          </a>
        ),
      }}
    />
  );
}

export function AboutMarketplace({ marketplace, feedUrl }: Props): ReactNode {
  const { name, trust, claimedTrust, source, commit, repository } = marketplace;
  return (
    <Facts
      facts={{
        Trust: TRUST_MEANINGS[trust],
        Claim:
          claimedTrust &&
          claimedTrust !== trust &&
          `Its own file claims “${claimedTrust}”, which this registry has not granted.`,
        "Owner, by its own word": marketplace.owner && revealControls(marketplace.owner),
        Source:
          source === "builtin:" ? (
            "Comes with Plugport"
          ) : source ? (
            <Literal text={source} />
          ) : (
            "A folder on the registry’s machine"
          ),
        "On GitHub":
          repository &&
          [plural(repository.stars, "star"), repository.license, repository.archived && "archived"]
            .filter(Boolean)
            .join(" · "),
        Feed: <Literal text={feedUrl} />,
        Commit: commit && <Literal text={commit} />,
        "Last synced": <Day time={marketplace.lastSuccessAt} />,
        Access: marketplace.private && "Private: fetching it took credentials.",
        Publisher: (marketplace.managed || /^(github:|git(-subdir)?\+)/.test(source ?? "")) && (
          <a href={`/dashboard/${name}`} className="link">
            {marketplace.managed ? "Manage it" : "Is it yours? Prove control"}
          </a>
        ),
      }}
    />
  );
}
