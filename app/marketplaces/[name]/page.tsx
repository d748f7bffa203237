import type { Metadata } from "next";
import type { ReactNode } from "react";
import { nameKey } from "../../../lib/format/identity.ts";
import { plural, revealControls } from "../../../lib/format/text.ts";
import { TRUST_MEANINGS } from "../../../lib/format/trust.ts";
import { getMarketplace } from "../../../lib/registry/marketplaces/get-marketplaces.ts";
import { searchPlugins } from "../../../lib/registry/plugins/search-plugins.ts";
import { Day, Facts, Literal } from "../../_components/facts.tsx";
import { Notice } from "../../_components/notice.tsx";
import { Pager } from "../../_components/pager.tsx";
import { PluginList } from "../../_components/plugin-list.tsx";
import { SearchForm } from "../../_components/search-form.tsx";
import { Section } from "../../_components/section.tsx";
import { TrustBadge } from "../../_components/trust-badge.tsx";
import { orNotFound, pageContext, type SearchParams } from "../../_lib/context.ts";
import { readSearch } from "../../_lib/search-params.ts";
import { IndexProblems } from "./index-problems.tsx";

interface Props {
  params: Promise<{ name: string }>;
  searchParams: Promise<SearchParams>;
}

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  return { title: (await params).name };
}

export default async function MarketplacePage({ params, searchParams }: Props): Promise<ReactNode> {
  const context = await pageContext();
  const marketplace = await orNotFound(async () => getMarketplace(context, (await params).name));
  const { name, description, trust, claimedTrust, source, commit, report } = marketplace;
  const query = readSearch({ page: (await searchParams).page });
  const { plugins, total } = await searchPlugins(context, { ...query, marketplace: nameKey(name) });
  return (
    <div className="space-y-8">
      <header className="max-w-3xl space-y-2">
        <p className="eyebrow">Marketplace</p>
        <div className="flex flex-wrap items-center gap-3">
          <h1 className="min-w-0 text-3xl font-semibold tracking-tight">{name}</h1>
          <TrustBadge trust={trust} />
        </div>
        {description && <p className="text-muted text-base">{revealControls(description)}</p>}
      </header>
      {marketplace.error && (
        <Notice>
          The last sync, on <Day time={marketplace.lastAttemptAt} />, failed. {marketplace.error} What was listed before
          is still served.
        </Notice>
      )}
      <div className="grid gap-10 lg:grid-cols-[1fr_18rem]">
        <div className="min-w-0 space-y-8">
          <SearchForm placeholder={`Search ${name}`} keep={{ marketplace: nameKey(name) }} />
          <Section title={plural(total, "plugin")}>
            {plugins.length > 0 ? (
              <PluginList plugins={plugins} />
            ) : (
              <p className="card text-muted p-5">No plugin is listed here.</p>
            )}
            <Pager path={`/marketplaces/${name}`} query={query} total={total} />
          </Section>
          {report && <IndexProblems report={report} />}
        </div>
        <div className="min-w-0">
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
              Commit: commit && <Literal text={commit} />,
              "Last synced": <Day time={marketplace.lastSuccessAt} />,
              Access: marketplace.private && "Private: fetching it took credentials.",
            }}
          />
        </div>
      </div>
    </div>
  );
}
