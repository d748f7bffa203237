import { X } from "lucide-react";
import type { ReactNode } from "react";
import type { Facet, SearchResult } from "../../lib/format/reports.ts";
import { searchPath, type SearchQuery } from "../../lib/registry/plugins/search-query.ts";

interface Props {
  name: keyof SearchResult["facets"];
  facets: Facet[];
  query: SearchQuery;
}

const MOST_SHOWN = 10;

export function FacetList({ name, facets, query }: Props): ReactNode {
  const chosen = query[name];
  const values = facets.slice(0, MOST_SHOWN);
  // The chosen value is always there, so that it can be taken off again.
  if (chosen && !values.some(({ value }) => value === chosen)) values.unshift({ value: chosen, count: 0 });
  if (values.length === 0) return null;
  return (
    <div>
      <h2 className="eyebrow mb-1.5">{name}</h2>
      <ul className="-mx-2 text-sm">
        {values.map(({ value, count }) => (
          <li key={value}>
            <a
              href={searchPath("/search", { ...query, page: 1, [name]: value === chosen ? undefined : value })}
              aria-current={value === chosen}
              className="hover:bg-well aria-[current=true]:bg-accent-soft aria-[current=true]:text-accent flex items-center justify-between gap-3 rounded-md px-2 py-1"
            >
              <span className="truncate">{value}</span>
              {value === chosen ? (
                <X aria-label="Remove this filter" size={14} className="shrink-0" />
              ) : (
                <span className="text-muted text-xs tabular-nums">{count}</span>
              )}
            </a>
          </li>
        ))}
      </ul>
    </div>
  );
}
