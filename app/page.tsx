import { Eye, Fingerprint, Lock } from "lucide-react";
import type { ReactNode } from "react";
import type { Marketplace } from "../lib/format/reports.ts";
import { plural } from "../lib/format/text.ts";
import { listMarketplaces } from "../lib/registry/marketplaces/get-marketplaces.ts";
import { searchPlugins } from "../lib/registry/plugins/search-plugins.ts";
import { searchPath, searchQuery } from "../lib/registry/plugins/search-query.ts";
import { CommandLine } from "./_components/command-line.tsx";
import { MarketplaceBadge } from "./_components/marketplace-badge.tsx";
import { PluginList } from "./_components/plugin-list.tsx";
import { SearchForm } from "./_components/search-form.tsx";
import { Section } from "./_components/section.tsx";
import { pageContext, registryFlag } from "./_lib/context.ts";

const PROMISES = [
  {
    Icon: Fingerprint,
    title: "A version is for ever",
    text: "1.2.0 names one set of files. If they change, the release gets a new name.",
  },
  { Icon: Eye, title: "See what it runs", text: "Every hook, server and script is listed with its literal command." },
  {
    Icon: Lock,
    title: "The same on any machine",
    text: "The lockfile records a hash, and nothing runs unless it matches.",
  },
];

export default async function HomePage(): Promise<ReactNode> {
  const context = await pageContext();
  const recent = await searchPlugins(context, searchQuery.parse({ sort: "recent", limit: 8 }));
  const marketplaces = await listMarketplaces(context);
  return (
    <div className="space-y-12">
      <div className="max-w-2xl space-y-5 sm:pt-6">
        <h1 className="text-4xl leading-tight font-semibold tracking-tight text-balance sm:text-5xl">
          Plugins for coding agents, pinned and in plain sight
        </h1>
        <p className="text-muted text-lg">
          {plural(recent.total, "plugin")} from{" "}
          {plural(marketplaces.filter(({ collection }) => !collection).length, "marketplace")}.
        </p>
        <SearchForm />
        <ul aria-label="Categories" className="flex flex-wrap gap-2 text-sm">
          {recent.facets.category.slice(0, 8).map(({ value }) => (
            <li key={value}>
              <a
                href={searchPath("/search", { category: value })}
                className="border-line text-muted hover:text-ink hover:bg-card block max-w-64 truncate rounded-full border px-3 py-1"
              >
                {value}
              </a>
            </li>
          ))}
        </ul>
      </div>

      <ul className="border-line grid gap-6 border-y py-7 sm:grid-cols-3">
        {PROMISES.map(({ Icon, title, text }) => (
          <li key={title} className="flex gap-3 text-sm">
            <Icon aria-hidden size={18} className="text-accent mt-0.5 shrink-0" />
            <p className="text-muted">
              <strong className="text-ink block font-medium">{title}</strong>
              {text}
            </p>
          </li>
        ))}
      </ul>

      <div className="grid gap-10 lg:grid-cols-[1fr_22rem]">
        <Section
          title="Recent releases"
          aside={
            <a href="/search" className="link">
              All plugins
            </a>
          }
        >
          {recent.total > 0 ? (
            <PluginList plugins={recent.plugins} />
          ) : (
            <p className="card text-muted p-5">Nothing is listed yet.</p>
          )}
        </Section>
        <div className="min-w-0 space-y-8">
          <Section title="Marketplaces" id="marketplaces">
            <ul className="card divide-line divide-y overflow-hidden empty:hidden">
              {marketplaces.map((marketplace) => (
                <MarketplaceRow key={marketplace.name} marketplace={marketplace} />
              ))}
            </ul>
          </Section>
          <Section title="Add a marketplace">
            <p className="text-muted mb-3 text-sm">
              <a href="/publish" className="link">
                Publish
              </a>{" "}
              any git repository that has a marketplace.json, here or from the command line.
            </p>
            <CommandLine command={`plugport marketplace add OWNER/REPO${await registryFlag()}`} />
          </Section>
        </div>
      </div>
    </div>
  );
}

function MarketplaceRow({ marketplace }: { marketplace: Marketplace }): ReactNode {
  const { name, pluginCount } = marketplace;
  return (
    <li className="hover:bg-well/50 relative flex items-center justify-between gap-3 px-4 py-3 text-sm">
      <div className="min-w-0">
        <a href={`/marketplaces/${name}`} className="font-medium after:absolute after:inset-0">
          {name}
        </a>
        <p className="text-muted text-xs">{plural(pluginCount, "plugin")}</p>
      </div>
      <MarketplaceBadge marketplace={marketplace} />
    </li>
  );
}
