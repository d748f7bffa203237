// The operator's revocations, which hold for every plugin that has these files, now or later.
import { and, desc, eq, isNull } from "drizzle-orm";
import { contents, marketplaces, plugins, revocations } from "../../../db/schema.ts";
import { requireScope } from "../access.ts";
import { audit } from "../oversight/audit-log.ts";
import { selectReleases } from "../plugins/select-releases.ts";
import type { Context } from "../registry.ts";

export interface RevokedDigest {
  digest: string;
  reason: string;
  at: string;
}

/** A null reason takes the revocation back. Returns the plugins that have those files. */
export function revokeDigest(
  { registry, viewer }: Context,
  digest: string,
  reason: string | null,
): Promise<{ digest: string; plugins: string[] }> {
  requireScope(viewer, "admin");
  return registry.db.write(async (transaction) => {
    await transaction.delete(revocations).where(and(eq(revocations.digest, digest), isNull(revocations.pluginId)));
    if (reason !== null)
      await transaction
        .insert(revocations)
        .values({ digest, reason, authority: "operator", at: new Date().toISOString() });
    await audit(transaction, viewer, reason === null ? "digest.unrevoke" : "digest.revoke", digest, reason ?? "");
    const holders = await selectReleases(transaction, { marketplace: marketplaces.name, name: plugins.name })
      .where(eq(contents.digest, digest))
      .groupBy(plugins.id);
    return { digest, plugins: holders.map(({ marketplace, name }) => `${marketplace}/${name}`) };
  });
}

export async function listRevokedDigests({ registry, viewer }: Context): Promise<RevokedDigest[]> {
  requireScope(viewer, "admin");
  const { id, digest, reason, at, pluginId } = revocations;
  return await registry.db.read
    .select({ digest, reason, at })
    .from(revocations)
    .where(isNull(pluginId))
    .orderBy(desc(id));
}
