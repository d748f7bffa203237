import { setImmediate as yieldToRequests } from "node:timers/promises";
import { and, eq, isNotNull, sql } from "drizzle-orm";
import { prepared } from "../../../db/prepared.ts";
import { marketplaces, plugins } from "../../../db/schema.ts";
import { isPlugportError, PlugportError } from "../../format/errors.ts";
import { nameKey, parsePluginRequest, splitId } from "../../format/identity.ts";
import { enforceLimit } from "../../format/limits.ts";
import type { InstallSpec } from "../../format/model.ts";
import { compareVersions, inRange } from "../../format/range.ts";
import { quote } from "../../format/text.ts";
import { marketplaceIsVisible, releaseIsVisible, sightOf } from "../access.ts";
import type { Context } from "../registry.ts";
import { followRenames, getSpec, listReleases, pluginNotFound, type PluginName } from "./get-spec.ts";
import { isCurrent, selectReleases } from "./select-releases.ts";

/** Something that wants a plugin: the request itself, or the last plugin of the chain. */
interface Want {
  plugin: PluginName;
  version: string | null;
  range: string | null;
  chain: string[];
}

const VISITS_AT_ONCE = 200;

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

/** Exact releases for the requests and all that they depend on, with each dependency before its dependants. */
export async function resolvePlugins(context: Context, requests: string[]): Promise<InstallSpec[]> {
  const formerIds = new Map<string, Set<string>>();
  const wantOf = async (asked: Want): Promise<Want> => {
    const want = { ...asked, plugin: await followRenames(context, asked.plugin, asked.version) };
    if (want.plugin !== asked.plugin)
      formerIds.set(keyOf(want), (formerIds.get(keyOf(want)) ?? new Set()).add(keyOf(asked)));
    return want;
  };
  const roots: Want[] = [];
  for (const { marketplace, name, version } of [...new Set(requests)].map(parsePluginRequest)) {
    const plugin = marketplace === null ? await onlyPluginNamed(context, name) : { marketplace, name };
    roots.push(await wantOf({ plugin, version, range: null, chain: [] }));
  }
  // For each plugin, one want for each version or range that is asked of it.
  const wants = new Map<string, Map<string, Want>>();
  const note = (want: Want): void => {
    const asked = wants.get(keyOf(want)) ?? new Map<string, Want>();
    wants.set(keyOf(want), asked.set(`${want.version} ${want.range}`, want));
  };
  roots.forEach(note);
  let chosen = new Map<string, InstallSpec>();
  let isSettled = false;
  let visits = 0;

  /** A want that an earlier choice does not meet is noted, and calls for another walk once this one is over. */
  async function visit(want: Want): Promise<void> {
    if (++visits % VISITS_AT_ONCE === 0) await yieldToRequests();
    const key = keyOf(want);
    const earlier = chosen.get(key);
    if (earlier && meets(earlier.version, want)) return;
    if (want.range !== null) note(want);
    if (earlier) return void (isSettled = false);
    enforceLimit("nesting", want.chain.length, `The chain of dependencies to ${key}`);
    if (want.chain.some((id) => nameKey(id) === key)) {
      throw new PlugportError(
        "dependency-cycle",
        `These plugins need one another: ${describe(want)}.`,
        "Ask their publisher to break the circle.",
      );
    }
    const spec = await choose(context, want, [...(wants.get(key)?.values() ?? [])]);
    for (const { name, marketplace, range } of spec.dependencies) {
      const plugin = { name, marketplace: marketplace ?? splitId(spec.id).marketplace };
      await visit(await wantOf({ plugin, version: null, range, chain: [...want.chain, spec.id] }));
    }
    chosen.set(key, spec);
  }

  async function walk(): Promise<boolean> {
    [chosen, isSettled] = [new Map(), true];
    for (const root of roots) await visit(root);
    return isSettled;
  }

  while (!(await walk()));
  return Array.from(chosen, ([key, spec]) => {
    const former = formerIds.get(key);
    return former ? { ...spec, renamedFrom: [...former] } : spec;
  });
}

async function choose(context: Context, want: Want, all: Want[]): Promise<InstallSpec> {
  const fits = ({ version }: { version: string }): boolean => all.every((each) => meets(version, each));
  try {
    const exact = all.find(({ version }) => version !== null)?.version ?? null;
    if (exact !== null || all.every(({ range }) => range === null)) {
      const spec = await getSpec(context, want.plugin, exact);
      if (fits(spec)) return spec;
    } else {
      const fitting = (await listReleases(context, want.plugin)).filter(
        (release) => release.status === "active" && fits(release),
      );
      // The sort is stable, so the newest content stays first among equal versions.
      const best =
        fitting.find(({ current }) => current) ?? fitting.toSorted((a, b) => compareVersions(b.version, a.version))[0];
      if (best) return await getSpec(context, want.plugin, best.version);
    }
  } catch (error) {
    if (want.chain.length === 0 || !isPlugportError(error)) throw error;
    throw new PlugportError(
      "dependency-missing",
      `A dependency is missing: ${describe(want)}. ${error.message}`,
      "Ask the operator to add the marketplace that lists it.",
    );
  }
  const reasons = [...new Set(all.filter(({ version, range }) => version ?? range).map(describe))].join("; ");
  throw new PlugportError(
    "version-conflict",
    `No release of ${keyOf(want)} meets all that is asked: ${reasons}.`,
    "Ask for versions that agree.",
  );
}

async function onlyPluginNamed({ registry, viewer }: Context, name: string): Promise<PluginName> {
  const named = { name: nameKey(name), ...sightOf(viewer) };
  const listed = await selectByName(registry.db.read).execute(named);
  const found = listed.length > 0 ? listed : await selectByFormerName(registry.db.read).execute(named);
  const [only] = found;
  if (!only) throw pluginNotFound(name);
  if (found.length === 1) return only;
  const ids = found.map((plugin) => `${plugin.marketplace}/${plugin.name}`).join(", ");
  throw new PlugportError("ambiguous-plugin", `Several marketplaces list ${quote(name)}.`, `Name one of them: ${ids}.`);
}

function meets(version: string, want: Want): boolean {
  if (want.version !== null) return version === want.version;
  return want.range === null || inRange(version, want.range);
}

function keyOf({ plugin }: Want): string {
  return nameKey(`${plugin.marketplace}/${plugin.name}`);
}

function describe(want: Want): string {
  const wanted = want.version ?? want.range;
  return [...want.chain, keyOf(want) + (wanted ? `@${wanted}` : "")].join(" → ");
}
