import { attempt } from "../../format/attempt.ts";
import { dependenciesFirst, dependencyId } from "../../format/dependencies.ts";
import { isPlugportError, PlugportError } from "../../format/errors.ts";
import { groupBy } from "../../format/group-by.ts";
import { nameKey, parsePluginRequest, splitId } from "../../format/identity.ts";
import type { HeldPlugin, InstallSpec, Resolution } from "../../format/model.ts";
import { compareVersions } from "../../format/range.ts";
import { withdrawn } from "../../format/withdrawn.ts";
import type { Context } from "../registry.ts";
import { isGood, lastGoodOf } from "../withdrawal/status.ts";
import { onlyPluginNamed } from "./find-by-name.ts";
import { getSpec, listReleases } from "./get-spec.ts";
import { followRenames } from "./renames.ts";
import { describeWant, solveVersions, type Catalog, type Want } from "./solve-versions.ts";

/** Whether a release that was not asked for by version may be chosen. */
export type MayTake = (spec: InstallSpec) => Promise<boolean>;

type Release = InstallSpec | HeldPlugin;

/** A range may still be met by an earlier release. */
const NO_CURRENT = new Set(["plugin-delisted", "release-yanked", "release-revoked"]);

/**
 * Exact releases for the requests and all that they depend on, with each dependency before its dependants.
 * What the project holds stays as it is, and gets no spec, unless it is asked for or a range leaves it out.
 */
export async function resolvePlugins(
  context: Context,
  requests: string[],
  held: HeldPlugin[],
  mayTake: MayTake = () => Promise.resolve(true),
): Promise<Resolution> {
  const holdings = new Map(held.map((plugin) => [nameKey(plugin.id), plugin]));
  /** Today's id for each that was met. What a project holds keeps its name until it is asked for. */
  const todays = new Map<string, string>();
  for (const [id, { renamedFrom = [] }] of holdings) for (const former of renamedFrom) todays.set(nameKey(former), id);
  for (const id of holdings.keys()) todays.set(id, id);
  const follow = async (id: string, version: string | null): Promise<string> => {
    const { marketplace, name } = await followRenames(context, splitId(id), version);
    return nameKey(`${marketplace}/${name}`);
  };

  const specs = new Map<string, InstallSpec | PlugportError>();
  async function specOf(id: string, version: string | null): Promise<InstallSpec | PlugportError> {
    const spec = specs.get(`${id}@${version}`) ?? (await attempt(() => getSpec(context, splitId(id), version)));
    specs.set(`${id}@${version}`, spec);
    return spec;
  }

  /** Where two plugins were merged, a version of the new name may be other content than the one that is pinned. */
  async function followPin(id: string, version: string): Promise<string> {
    const today = await follow(id, null);
    if (today === id) return id;
    const [own, other] = [await specOf(id, version), await specOf(today, version)];
    return !isPlugportError(other) && (isPlugportError(own) || own.release === other.release) ? today : id;
  }

  const requested: Want[] = [];
  for (const { marketplace, name, version } of [...new Set(requests)].map(parsePluginRequest)) {
    const plugin = marketplace === null ? await onlyPluginNamed(context, name) : { marketplace, name };
    const asked = nameKey(`${plugin.marketplace}/${plugin.name}`);
    const holding = holdings.get(asked);
    const id = await (holding?.pinned && version === null ? followPin(asked, holding.version) : follow(asked, version));
    todays.set(asked, id);
    if (holding && id !== asked && holdings.delete(asked) && !holdings.has(id)) holdings.set(id, holding);
    requested.push({ id, version, range: null, chain: [] });
  }
  const isAsked = new Set(requested.map(({ id }) => id));
  const isExact = new Set(requested.filter(({ version }) => version !== null).map(({ id }) => id));
  const roots = requested.filter(({ id }) => isExact.has(id) || !holdings.get(id)?.dependency);
  for (const [id, { pinned, dependency, version }] of holdings) {
    if (isExact.has(id) || (dependency && !pinned)) continue;
    roots.push({ id, version: pinned ? version : null, range: null, chain: [], origin: "pinned" });
  }

  async function* candidates(wants: Want[], fits: (version: string) => boolean): AsyncIterable<Release> {
    const [want] = wants;
    if (!want) return;
    const { id } = want;
    const holding = holdings.get(id);
    const exact = wants.find(({ version }) => version !== null)?.version ?? null;
    const isKept = holding && !isAsked.has(id);
    if (isKept && fits(holding.version)) yield holding;
    if (isKept && holding.pinned) return;

    const best = await specOf(id, exact);
    if (isPlugportError(best)) {
      // A project keeps a plugin that is no longer listed.
      if (holding && !isExact.has(id)) {
        if (!isKept && fits(holding.version)) yield holding;
        return;
      }
      if (!NO_CURRENT.has(best.code) || wants.every(({ range }) => range === null)) throw missing(want, best);
    } else if (best.status === "revoked") {
      // A project that has it pinned can still change its other plugins.
      if (holding?.version === best.version && !isExact.has(id)) return yield holding;
      throw withdrawn({ ...best, lastGood: lastGoodOf(await listReleases(context, splitId(id))) });
    } else if (fits(best.version) && (exact !== null || (await mayTake(best)))) yield best;
    if (exact !== null) return;

    const others = (await listReleases(context, splitId(id))).filter((release) => isGood(release) && !release.current);
    // The sort is stable, so the newest content stays first among equal versions.
    for (const { version } of others.toSorted((a, b) => compareVersions(b.version, a.version))) {
      const spec = fits(version) && (await specOf(id, version));
      if (spec && !isPlugportError(spec) && (await mayTake(spec))) yield spec;
    }
  }

  const catalog: Catalog<Release> = {
    candidates,
    mayGiveWay: (id) => !isAsked.has(id) && !holdings.has(id),
    async wantsOf({ id: dependant, dependencies }, chain) {
      const wants: Want[] = [];
      for (const dependency of dependencies) {
        const named = dependencyId(dependency, dependant);
        const id = todays.get(named) ?? (await follow(named, null));
        todays.set(named, id);
        wants.push({ id, version: null, range: dependency.range, chain });
      }
      return wants;
    },
  };
  const chosen = await solveVersions(roots, catalog);

  const renames = groupBy(
    [...todays].filter(([former, id]) => former !== id),
    ([, id]) => id,
  );
  const ordered = dependenciesFirst(chosen.keys(), (id) =>
    (chosen.get(id)?.dependencies ?? []).flatMap((dependency) => todays.get(dependencyId(dependency, id)) ?? []),
  );
  const resolution: Resolution = { specs: [], behind: [] };
  for (const id of ordered) {
    const release = chosen.get(id);
    const renamedFrom = renames.get(id)?.map(([former]) => former);
    if (release && "archive" in release) resolution.specs.push(renamedFrom ? { ...release, renamedFrom } : release);
    if (!release || !isAsked.has(id) || isExact.has(id)) continue;
    const current = await specOf(id, null);
    const version = isPlugportError(current) ? null : current.version;
    const why = isPlugportError(current) &&
      current.code.startsWith("release-") && {
        withdrawn: { code: current.code, message: current.message, hint: current.hint },
      };
    if (version !== release.version) resolution.behind.push({ id: release.id, current: version, ...why });
  }
  return resolution;
}

function missing(want: Want, cause: PlugportError): PlugportError {
  if (want.chain.length === 0) return cause;
  if (cause.code.startsWith("release-"))
    return new PlugportError(cause.code, `${describeWant(want)}. ${cause.message}`, cause.hint);
  return new PlugportError(
    "dependency-missing",
    `A dependency is missing: ${describeWant(want)}. ${cause.message}`,
    "Ask the operator to add the marketplace that lists it.",
  );
}
