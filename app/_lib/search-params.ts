import { searchQuery, type SearchQuery } from "../../lib/registry/plugins/search-query.ts";
import type { SearchParams } from "./context.ts";

export function firstValue(value: SearchParams[string]): string | undefined {
  return [value].flat()[0] || undefined;
}

/** A page has nobody to refuse, so a parameter that makes no sense is left at its default. */
export function readSearch(parameters: SearchParams): SearchQuery {
  const values = Object.entries(searchQuery.shape).map(([name, shape]) => [
    name,
    shape.safeParse(firstValue(parameters[name])?.slice(0, 500)).data,
  ]);
  return searchQuery.parse(Object.fromEntries(values));
}
