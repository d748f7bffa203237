import type { Metadata } from "next";
import type { ReactNode } from "react";
import { nameKey } from "../../../lib/format/identity.ts";
import { plural, revealControls } from "../../../lib/format/text.ts";
import { TRUST_MEANINGS } from "../../../lib/format/trust.ts";
import { getMarketplace } from "../../../lib/registry/marketplaces/get-marketplaces.ts";
import { searchPlugins } from "../../../lib/registry/plugins/search-plugins.ts";
import { Day, Facts, Literal } from "../../_components/facts.tsx";
import { Heading } from "../../_components/heading.tsx";
import { IndexProblems } from "../../_components/index-problems.tsx";
import { Notice } from "../../_components/notice.tsx";
import { Pager } from "../../_components/pager.tsx";
import { PluginList } from "../../_components/plugin-list.tsx";
import { SearchForm } from "../../_components/search-form.tsx";
import { Section } from "../../_components/section.tsx";
import { TrustBadge } from "../../_components/trust-badge.tsx";
import { orNotFound, pageContext, type SearchParams } from "../../_lib/context.ts";
import { readSearch } from "../../_lib/search-params.ts";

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
  const { name, description, trust, claimedTrust, source, commit, repository, report } = marketplace;
  const query = readSearch({ page: (await searchParams).page });
  const { plugins, total } = await searchPlugins(context, { ...query, marketplace: nameKey(name) });
  return (
    <div className="space-y-8">
      <Heading title={name} above={<p className="eyebrow">Marketplace</p>} beside={<TrustBadge trust={trust} />}>
        {revealControls(description)}
      </Heading>
      {marketplace.frozen && (
        <Notice>
          This listing is frozen: its repository’s address now belongs to someone else. What was listed before is still
          served, and nothing new is taken from there.
        </Notice>
      )}
      {marketplace.error && !marketplace.frozen && (
        <Notice>
          The last sync, on <Day time={marketplace.lastAttemptAt} />, failed. {revealControls(marketplace.error)} What
          was listed before is still served.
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
              "On GitHub":
                repository &&
                [plural(repository.stars, "star"), repository.license, repository.archived && "archived"]
                  .filter(Boolean)
                  .join(" · "),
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
        </div>
      </div>
    </div>
  );
}
