import type { ReactNode } from "react";
import { searchPath, type SearchQuery } from "../../lib/registry/plugins/search-query.ts";

export function Pager({ path, query, total }: { path: string; query: SearchQuery; total: number }): ReactNode {
  const pages = Math.max(1, Math.ceil(total / query.limit));
  if (pages === 1 && query.page === 1) return null;
  const to = (page: number): string => searchPath(path, { ...query, page });
  return (
    <nav aria-label="Pages" className="text-muted mt-5 grid grid-cols-3 text-sm">
      <span>
        {query.page > 1 && (
          <a rel="prev" href={to(Math.min(query.page - 1, pages))} className="link">
            Previous
          </a>
        )}
      </span>
      <span className="text-center">
        Page {query.page} of {pages}
      </span>
      <span className="text-right">
        {query.page < pages && (
          <a rel="next" href={to(query.page + 1)} className="link">
            Next
          </a>
        )}
      </span>
    </nav>
  );
}
