import type { Metadata } from "next";
import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { revealControls } from "../../../lib/format/text.ts";
import { getCollection } from "../../../lib/registry/collections/get-collection.ts";
import { Heading } from "../../_components/heading.tsx";
import { MarketplaceBadge } from "../../_components/marketplace-badge.tsx";
import { Removal } from "../../_components/removal.tsx";
import { accountContext, orNotFound, type SearchParams } from "../../_lib/context.ts";
import { readSearch } from "../../_lib/search-params.ts";
import { AddPlugins } from "./add-plugins.tsx";
import { EntryTable, Unserved, Waiting } from "./entries.tsx";
import { Curators, Settings } from "./settings.tsx";

interface Props {
  params: Promise<{ name: string }>;
  searchParams: Promise<SearchParams>;
}

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  return { title: `Curate ${(await params).name}` };
}

export default async function CuratePage({ params, searchParams }: Props): Promise<ReactNode> {
  const context = await accountContext();
  const collection = await orNotFound(async () => getCollection(context, (await params).name));
  const { name, description, curation } = collection;
  if (!curation) redirect(`/marketplaces/${name}`);
  return (
    <div className="space-y-8">
      <Heading
        title={name}
        above={
          <a href={`/marketplaces/${name}`} className="link text-sm">
            Its public page, with the commands to install it
          </a>
        }
        beside={<MarketplaceBadge marketplace={{ collection: true, trust: "community" }} />}
      >
        {revealControls(description)}
      </Heading>
      <Waiting collection={collection} />
      <Unserved name={name} unserved={curation.unserved} />
      <EntryTable collection={collection} />
      <AddPlugins context={context} collection={collection} q={readSearch(await searchParams).q} />
      <div className="grid gap-8 lg:grid-cols-2">
        <Settings collection={collection} />
        <Curators name={name} curators={curation.curators} />
      </div>
      <Removal
        name={name}
        about="Its pages and its feed are no longer served, and its list is emptied. Its name stays taken."
      />
    </div>
  );
}
