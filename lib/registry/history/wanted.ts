import { and, eq } from "drizzle-orm";
import type { Connection } from "../../../db/database.ts";
import { contents, plugins, releases } from "../../../db/schema.ts";
import type { Format } from "../../format/model.ts";
import { selectReleases } from "../plugins/select-releases.ts";

/** A listed plugin whose earlier versions are looked for. */
export interface Wanted {
  id: number;
  name: string;
  /** Its own, then those of its former names. */
  keys: string[];
  format: Format;
  declaredVersion: string | null;
  /** The declared versions that it has releases for. */
  seen: Set<string | null>;
  walkedCommit: string | null;
  walkedPin: string | null;
}

export async function listWanted(connection: Connection, marketplaceId: number): Promise<Wanted[]> {
  const isOwn = eq(plugins.marketplaceId, marketplaceId);
  const { id, name, key, renamedToId, walkedCommit, walkedPin } = plugins;
  const { format, declaredVersion } = contents;
  const listed = await selectReleases(connection, {
    id,
    name,
    key,
    format,
    declaredVersion,
    walkedCommit,
    walkedPin,
  }).where(and(isOwn, eq(plugins.currentReleaseId, releases.id)));
  const byId = new Map(listed.map((row): [number, Wanted] => [row.id, { ...row, keys: [row.key], seen: new Set() }]));
  for (const row of await selectReleases(connection, { id, declaredVersion }).where(isOwn))
    byId.get(row.id)?.seen.add(row.declaredVersion);
  for (const row of await connection.select({ key, renamedToId }).from(plugins).where(isOwn))
    byId.get(row.renamedToId ?? 0)?.keys.push(row.key);
  return [...byId.values()];
}
