import type { Metadata } from "next";
import type { ReactNode } from "react";
import { plural } from "../../lib/format/text.ts";
import { searchPlugins } from "../../lib/registry/plugins/search-plugins.ts";
import { searchPath, type SearchQuery } from "../../lib/registry/plugins/search-query.ts";
import { Pager } from "../_components/pager.tsx";
import { PluginList } from "../_components/plugin-list.tsx";
import { SearchForm } from "../_components/search-form.tsx";
import { pageContext, type SearchParams } from "../_lib/context.ts";
import { readSearch } from "../_lib/search-params.ts";
import { FacetList } from "./facet-list.tsx";

interface Props {
  searchParams: Promise<SearchParams>;
}

const SORTS: [SearchQuery["sort"], string][] = [
  ["relevance", "Best match"],
  ["recent", "Newest"],
  ["name", "Name"],
];

export async function generateMetadata({ searchParams }: Props): Promise<Metadata> {
  return { title: readSearch(await searchParams).q || "All plugins" };
}

export default async function SearchPage({ searchParams }: Props): Promise<ReactNode> {
  const query = readSearch(await searchParams);
  const { plugins, total, facets } = await searchPlugins(await pageContext(), query);
  const { q, trust, marketplace, category } = query;
  return (
    <div className="space-y-7">
      <SearchForm q={q} keep={{ trust, marketplace, category }} />
      <div className="grid gap-10 lg:grid-cols-[1fr_15rem]">
        <div className="min-w-0">
          <div className="mb-3 flex flex-wrap items-baseline justify-between gap-x-6 gap-y-1">
            <h1 className="min-w-0 font-semibold tracking-tight">
              {plural(total, "plugin")}
              {q && ` for “${q}”`}
            </h1>
            <nav aria-label="Sort" className="flex gap-4 text-sm">
              {SORTS.map(([sort, label]) => (
                <a
                  key={sort}
                  href={searchPath("/search", { ...query, sort, page: 1 })}
                  aria-current={sort === query.sort}
                  className="text-muted hover:text-ink aria-[current=true]:text-ink aria-[current=true]:font-medium"
                >
                  {label}
                </a>
              ))}
            </nav>
          </div>
          {plugins.length > 0 ? (
            <PluginList plugins={plugins} />
          ) : (
            <p className="card text-muted p-8 text-center">
              Nothing matches. Try fewer words, or{" "}
              <a href="/search" className="link">
                browse all plugins
              </a>
              .
            </p>
          )}
          <Pager path="/search" query={query} total={total} />
        </div>
        <nav aria-label="Filters" className="min-w-0 space-y-6">
          <FacetList name="trust" facets={facets.trust} query={query} />
          <FacetList name="marketplace" facets={facets.marketplace} query={query} />
          <FacetList name="category" facets={facets.category} query={query} />
        </nav>
      </div>
    </div>
  );
}
