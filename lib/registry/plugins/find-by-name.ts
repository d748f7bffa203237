import { and, eq, isNotNull, sql } from "drizzle-orm";
import { prepared } from "../../../db/prepared.ts";
import { marketplaces, plugins } from "../../../db/schema.ts";
import { PlugportError } from "../../format/errors.ts";
import { nameKey } from "../../format/identity.ts";
import { quote } from "../../format/text.ts";
import { marketplaceIsVisible, releaseIsVisible, sightOf } from "../access.ts";
import type { Context } from "../registry.ts";
import { pluginNotFound } from "./get-spec.ts";
import type { PluginName } from "./lookup.ts";
import { isCurrent, selectReleases } from "./select-releases.ts";

const selectByName = prepared((connection) =>
  selectReleases(connection, { marketplace: marketplaces.name, name: plugins.name })
    .where(and(eq(plugins.key, sql.placeholder("name")), isCurrent, releaseIsVisible))
    .orderBy(marketplaces.key)
    .limit(10),
);

const selectByFormerName = prepared((connection) =>
  connection
    .select({ marketplace: marketplaces.name, name: plugins.name })
    .from(plugins)
    .innerJoin(marketplaces, eq(marketplaces.id, plugins.marketplaceId))
    .where(and(eq(plugins.key, sql.placeholder("name")), isNotNull(plugins.renamedToId), marketplaceIsVisible))
    .orderBy(marketplaces.key)
    .limit(10),
);

export async function onlyPluginNamed(context: Context, name: string): Promise<PluginName> {
  const { registry } = context;
  const named = { name: nameKey(name), ...sightOf(context) };
  const listed = await selectByName(registry.db.read).execute(named);
  const found = listed.length > 0 ? listed : await selectByFormerName(registry.db.read).execute(named);
  const [only] = found;
  if (!only) throw pluginNotFound(name);
  if (found.length === 1) return only;
  const ids = found.map((plugin) => `${plugin.marketplace}/${plugin.name}`).join(", ");
  throw new PlugportError("ambiguous-plugin", `Several marketplaces list ${quote(name)}.`, `Name one of them: ${ids}.`);
}
