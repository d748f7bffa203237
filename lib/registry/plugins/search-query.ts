import * as z from "zod";
import { TRUST_LEVELS } from "../../format/model.ts";

const key = z.string().trim().toLowerCase();

/** A search as a URL holds it, for the API and the pages alike. */
export const searchQuery = z.object({
  q: z.string().trim().max(500).default("").describe("Words to find in names, keywords, descriptions and components."),
  trust: z.enum(TRUST_LEVELS).optional(),
  marketplace: key.optional(),
  category: key.optional(),
  sort: z.enum(["relevance", "recent", "name"]).default("relevance"),
  page: z.coerce.number().int().min(1).max(1_000_000).default(1),
  limit: z.coerce.number().int().min(1).max(100).default(20),
});

export type SearchQuery = z.output<typeof searchQuery>;

const DEFAULTS: Record<string, unknown> = searchQuery.parse({});

/** A path with the query in it, leaving out what is at its default. */
export function searchPath(path: string, query: Partial<SearchQuery>): string {
  const chosen = Object.entries(query).filter(([name, value]) => value !== undefined && value !== DEFAULTS[name]);
  const parameters = new URLSearchParams(chosen.map(([name, value]) => [name, String(value)]));
  return parameters.size > 0 ? `${path}?${parameters.toString()}` : path;
}
