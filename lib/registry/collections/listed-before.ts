// What a collection's own past says about a release.
import { and, eq, sql } from "drizzle-orm";
import { collectionReleases } from "../../../db/collection-schema.ts";
import { prepared } from "../../../db/prepared.ts";
import { contents, releases } from "../../../db/schema.ts";
import { PlugportError } from "../../format/errors.ts";
import type { InstallSpec } from "../../format/model.ts";
import { selectReleases } from "../plugins/select-releases.ts";
import type { Context } from "../registry.ts";
import { releaseStatus } from "../withdrawal/status.ts";
import type { Curated, Entry } from "./entries.ts";

const selectListed = prepared((connection) =>
  selectReleases(connection, { id: releases.id, release: contents.hash, status: releaseStatus })
    .innerJoin(collectionReleases, eq(collectionReleases.releaseId, releases.id))
    .where(
      and(
        eq(collectionReleases.collectionId, sql.placeholder("collectionId")),
        eq(collectionReleases.key, sql.placeholder("key")),
        eq(collectionReleases.version, sql.placeholder("version")),
      ),
    ),
);

const selectAnyListed = prepared((connection) =>
  selectReleases(connection, { id: releases.id })
    .innerJoin(collectionReleases, eq(collectionReleases.releaseId, releases.id))
    .where(
      and(
        eq(collectionReleases.collectionId, sql.placeholder("collectionId")),
        eq(contents.hash, sql.placeholder("release")),
      ),
    )
    .limit(1),
);

/** It has been let in before, under whatever name, and not rejected since. */
export async function wasAccepted(
  { registry }: Context,
  { collection, rejected }: Curated,
  { release }: InstallSpec,
): Promise<boolean> {
  if (rejected.has(release)) return false;
  return (await selectAnyListed(registry.db.read).execute({ collectionId: collection.id, release })).length > 0;
}

export async function requireFreeVersion({ registry }: Context, { collection }: Curated, entry: Entry): Promise<void> {
  const { collectionId, key, version, name, origin } = entry;
  const [before] = await selectListed(registry.db.read).execute({ collectionId, key, version });
  if (!before || before.id === entry.releaseId) return;
  // A copy from elsewhere would take a revocation back for the hosts that have it.
  if (before.release === entry.release && before.status !== "revoked") return;
  const what = before.release === entry.release ? "a release that is revoked" : `other content than that of ${origin}`;
  throw new PlugportError(
    "version-taken",
    `${collection.name}/${name}@${version} has named ${what}, and lockfiles may hold it.`,
    `Add another version of ${origin}, or add it to another collection.`,
  );
}
