import { LOCAL_PATH } from "../../lib/registry/accounts/rules.ts";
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

/** Where a sign-in leads, which is always a page of this site. */
export function nextPage(parameters: SearchParams, otherwise: string): string {
  return LOCAL_PATH.exec(firstValue(parameters.next) ?? "")?.[0] ?? otherwise;
}
