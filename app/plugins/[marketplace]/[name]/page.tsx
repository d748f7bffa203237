import type { Metadata } from "next";
import { redirect } from "next/navigation";
import { cache, type ReactNode } from "react";
import { nameKey, requestedVersionInQuery } from "../../../../lib/format/identity.ts";
import { revealControls } from "../../../../lib/format/text.ts";
import { getPlugin, getReadme, type PluginDetail } from "../../../../lib/registry/plugins/get-plugin.ts";
import { Heading } from "../../../_components/heading.tsx";
import { TrustBadge } from "../../../_components/trust-badge.tsx";
import { orNotFound, pageContext, type SearchParams } from "../../../_lib/context.ts";
import { firstValue } from "../../../_lib/search-params.ts";
import { About } from "./about.tsx";
import { ComponentList } from "./component-list.tsx";
import { Findings } from "./findings.tsx";
import { AddToCollection, Install } from "./install.tsx";
import { Notices } from "./notices.tsx";
import { ReadmeView } from "./readme-view.tsx";
import { ReleaseList } from "./release-list.tsx";
import { WhatItRuns } from "./what-it-runs.tsx";

interface Props {
  params: Promise<{ marketplace: string; name: string }>;
  searchParams: Promise<SearchParams>;
}

const readOnce = cache(
  async (marketplace: string, name: string, version: string | undefined): Promise<PluginDetail> => {
    const context = await pageContext();
    return orNotFound(() => getPlugin(context, { marketplace, name }, requestedVersionInQuery(version)));
  },
);

async function pluginOf({ params, searchParams }: Props): Promise<PluginDetail> {
  const { marketplace, name } = await params;
  return readOnce(marketplace, name, firstValue((await searchParams).version));
}

export async function generateMetadata(props: Props): Promise<Metadata> {
  const { id, description } = await pluginOf(props);
  return { title: id, description };
}

export default async function PluginPage(props: Props): Promise<ReactNode> {
  const plugin = await pluginOf(props);
  const { id, marketplace, name, version, description, origin } = plugin;
  if (nameKey(name) !== nameKey((await props.params).name)) {
    const isAsked = firstValue((await props.searchParams).version);
    redirect(`/plugins/${id}${isAsked ? `?version=${encodeURIComponent(version)}` : ""}`);
  }
  const { current, status } = plugin.releases.find((release) => release.version === version) ?? {};
  const request = current && status === "active" ? id : `${id}@${version}`;
  return (
    <div className="space-y-8">
      <Heading
        title={name}
        above={
          <p className="text-muted text-sm">
            <a href={`/marketplaces/${marketplace}`} className="link">
              {marketplace}
            </a>
            {origin && (
              <>
                , a collection. It takes this from{" "}
                <a href={`/plugins/${origin}?version=${encodeURIComponent(version)}`} className="link">
                  {origin}
                </a>
                .
              </>
            )}
          </p>
        }
        beside={
          <>
            <span className="text-muted min-w-0 font-mono text-sm">{version}</span>
            <TrustBadge trust={plugin.trust} foreignOwner={plugin.foreignOwner} />
          </>
        }
      >
        {revealControls(description)}
      </Heading>
      <Notices plugin={plugin} />

      <div className="grid gap-10 lg:grid-cols-[1fr_18rem]">
        <div className="min-w-0 space-y-8">
          {status !== "revoked" && <Install plugin={plugin} request={request} />}
          <WhatItRuns capabilities={plugin.capabilities} />
          <Findings findings={plugin.findings} />
          <ReadmeView readme={await getReadme(await pageContext(), plugin)} />
          <ComponentList components={plugin.components} />
        </div>
        <div className="min-w-0 space-y-8">
          <ReleaseList plugin={plugin} />
          <About plugin={plugin} />
          {status === "active" && <AddToCollection plugin={plugin} request={request} />}
        </div>
      </div>
    </div>
  );
}
