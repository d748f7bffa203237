// Everything that is particular to FTS5. Drizzle cannot describe a virtual table, so a migration makes it.
import { and, eq, sql, type SQL } from "drizzle-orm";
import { integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Connection } from "./database.ts";
import { placeholders, prepared } from "./prepared.ts";
import type { StagedPlugin } from "./schema.ts";

export const searchIndex = sqliteTable("plugin_search", {
  pluginId: integer("rowid"),
  name: text(),
  keywords: text(),
  description: text(),
  components: text(),
});

type SearchText = StagedPlugin["searchText"];

const MOST_WORDS = 16;

/** Lower is better. The weights follow the order of the columns. */
export const searchRank = sql`bm25(${searchIndex}, 10, 4, 3, 1)`;

/**
 * Every word must match, whole or as a prefix; a lone letter, as in "c++", only whole.
 * Only letters and digits reach FTS5, whose own syntax would throw.
 */
export function matchesText(query: string): SQL {
  return sql`${searchIndex} match ${
    wordsOf(query)
      .map((word) => `"${word}"${/^[a-z]$/i.test(word) ? "" : "*"}`)
      .join(" ") || '""'
  }`;
}

/** For a few rows that are not in the index: every word must stand somewhere in the text. */
export function containsWords(searched: SQL, query: string): SQL {
  const tests = wordsOf(query).map((word) => sql`instr(lower(${searched}), lower(${word})) > 0`);
  return and(...tests) ?? sql`false`;
}

function wordsOf(query: string): string[] {
  return (query.match(/[\p{L}\p{N}\p{M}]+/gu) ?? []).slice(0, MOST_WORDS);
}

const remove = prepared((connection) =>
  connection.delete(searchIndex).where(eq(searchIndex.pluginId, sql.placeholder("pluginId"))),
);
const insert = prepared((connection) =>
  connection.insert(searchIndex).values(placeholders("pluginId", "name", "keywords", "description", "components")),
);

/** Null takes the plugin out of search. */
export async function setSearchText(
  transaction: Connection,
  pluginId: number,
  searchText: SearchText | null,
): Promise<void> {
  await remove(transaction).execute({ pluginId });
  if (searchText) await insert(transaction).execute({ pluginId, ...searchText });
}
