import type { Metadata } from "next";
import type { ReactNode } from "react";
import { nameKey } from "../../../lib/format/identity.ts";
import { plural, revealControls } from "../../../lib/format/text.ts";
import { getWaitHours } from "../../../lib/registry/collections/get-collection.ts";
import { describeFeed } from "../../../lib/registry/feeds/client-commands.ts";
import { getMarketplace } from "../../../lib/registry/marketplaces/get-marketplaces.ts";
import { searchPlugins } from "../../../lib/registry/plugins/search-plugins.ts";
import { Day } from "../../_components/facts.tsx";
import { Heading } from "../../_components/heading.tsx";
import { IndexProblems } from "../../_components/index-problems.tsx";
import { MarketplaceBadge } from "../../_components/marketplace-badge.tsx";
import { Notice } from "../../_components/notice.tsx";
import { Pager } from "../../_components/pager.tsx";
import { PluginList } from "../../_components/plugin-list.tsx";
import { SearchForm } from "../../_components/search-form.tsx";
import { Section } from "../../_components/section.tsx";
import { orNotFound, pageContext, registryUrl, type SearchParams } from "../../_lib/context.ts";
import { readSearch } from "../../_lib/search-params.ts";
import { AboutCollection, AboutMarketplace } from "./about.tsx";
import { Install, LeftOut } from "./feed.tsx";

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
  const { name, description, collection, report } = marketplace;
  const feed = await describeFeed(context, name, await registryUrl());
  const query = readSearch({ page: (await searchParams).page });
  const { plugins, total } = await searchPlugins(context, { ...query, marketplace: nameKey(name) });
  return (
    <div className="space-y-8">
      <Heading
        title={name}
        above={<p className="eyebrow">{collection ? "Collection" : "Marketplace"}</p>}
        beside={<MarketplaceBadge marketplace={marketplace} />}
      >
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
          <Install name={name} feed={feed} example={plugins[0]?.name} />
          <SearchForm placeholder={`Search ${name}`} keep={{ marketplace: nameKey(name) }} />
          <Section title={plural(total, "plugin")}>
            {plugins.length > 0 ? (
              <PluginList plugins={plugins} />
            ) : (
              <p className="card text-muted p-5">No plugin is listed here.</p>
            )}
            <Pager path={`/marketplaces/${name}`} query={query} total={total} />
          </Section>
          <LeftOut feed={feed} />
          {report && <IndexProblems report={report} />}
        </div>
        <div className="min-w-0">
          {collection ? (
            <AboutCollection
              marketplace={marketplace}
              feedUrl={feed.url}
              waitHours={await getWaitHours(context, name)}
            />
          ) : (
            <AboutMarketplace marketplace={marketplace} feedUrl={feed.url} />
          )}
        </div>
      </div>
    </div>
  );
}
