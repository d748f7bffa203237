// Works out a collection's entries after a change, with the resolver that installs use. It stores nothing.
import { attempt } from "../../format/attempt.ts";
import { dependencyId, describeChain } from "../../format/dependencies.ts";
import { isPlugportError, PlugportError } from "../../format/errors.ts";
import { nameKey } from "../../format/identity.ts";
import { enforceLimit } from "../../format/limits.ts";
import type { InstallSpec } from "../../format/model.ts";
import { inRange } from "../../format/range.ts";
import { resolvePlugins, type MayTake } from "../plugins/resolve-plugins.ts";
import type { Context } from "../registry.ts";
import { byOrigin, findRelease, withoutOrphans, type Curated, type Entry, type EntryRow } from "./entries.ts";
import { requireFreeVersion } from "./listed-before.ts";
import { withDistinctNames } from "./name-clashes.ts";
import { byTodaysId, todaysId } from "./todays-ids.ts";

export interface Request {
  origin: string;
  version: string;
  /** The entry that it takes the place of, which may have another name. */
  replaces?: Entry;
  marks?: Partial<Pick<EntryRow, "pinned" | "dependency">>;
}

const NOT_JUDGED = { seenId: null, judgeAt: 0, waitingId: null, waitingState: null, waitingUntil: null };
const CONFLICT_HINT =
  "Approve, roll back, unpin or remove the entry that is in the way first. Or add versions that agree, all at once.";

/** An entry that does not change stays the same object. `mayTake` is asked of the releases that nobody requested. */
export async function planChange(
  context: Context,
  curated: Curated,
  requests: Request[],
  mayTake?: MayTake,
): Promise<Entry[]> {
  const draft = new Map(curated.entries.map((entry) => [nameKey(entry.origin), entry]));
  for (const { origin, replaces } of requests) rename(draft, replaces, origin);
  const marks = new Map(requests.map((request) => [nameKey(request.origin), request.marks]));
  const blank = { collectionId: curated.collection.id, pinned: false, dependency: true, history: [] };

  const specs = await resolve(context, [...draft.values()], requests, mayTake);
  // What seems new may be an entry that has yet to follow its rename.
  const held = specs.every(({ id }) => draft.has(nameKey(id))) ? null : await byTodaysId(context, [...draft.values()]);
  for (const spec of specs) {
    const [id, askedAs] = [nameKey(spec.id), (spec.renamedFrom ?? []).map(nameKey)];
    rename(draft, draft.get(nameKey(held?.get(id)?.origin ?? "")), spec.id);
    for (const former of askedAs) rename(draft, draft.get(former), spec.id);
    const release = await findRelease(context, id, spec.version);
    const earlier = draft.get(id);
    const judgement = earlier?.releaseId === release.releaseId ? earlier : NOT_JUDGED;
    const entry = { ...blank, ...earlier, ...judgement, ...release, ...marks.get(id) };
    draft.set(id, {
      ...entry,
      key: nameKey(release.name),
      formerIds: [...new Set([...(earlier?.formerIds ?? []), ...askedAs])],
    });
  }
  for (const spec of specs) await linkFormerNames(context, draft, spec);
  const entries = withDistinctNames(curated, withoutOrphans([...draft.values()]));
  enforceLimit("collectionEntries", entries.length, curated.collection.name);
  const known = new Set(curated.entries);
  const changed = new Set(entries.filter((entry) => !known.has(entry)));
  requireRangesMet(entries, changed);
  for (const entry of changed) await requireFreeVersion(context, curated, entry);
  return entries;
}

function rename(draft: Map<string, Entry>, entry: Entry | undefined, origin: string): void {
  const [from, to] = [nameKey(entry?.origin ?? ""), nameKey(origin)];
  if (!entry || from === to) return;
  draft.delete(from);
  const kept = draft.get(to) ?? { ...entry, origin };
  const formerIds = [...new Set([...kept.formerIds, ...entry.formerIds, from])].filter((id) => id !== to);
  draft.set(to, { ...kept, formerIds, dependency: kept.dependency && entry.dependency });
}

/** The resolver says nothing of an entry that stays where it is, though it may now be needed by a name that it once had. */
async function linkFormerNames(
  context: Context,
  draft: Map<string, Entry>,
  { id, dependencies }: InstallSpec,
): Promise<void> {
  for (const named of dependencies.map((dependency) => dependencyId(dependency, id))) {
    const today = draft.has(named) ? named : await todaysId(context, named);
    const holder = draft.get(today);
    if (holder && today !== named && !holder.formerIds.includes(named))
      draft.set(today, { ...holder, formerIds: [...holder.formerIds, named] });
  }
}

async function resolve(
  context: Context,
  entries: Entry[],
  requests: Request[],
  mayTake?: MayTake,
): Promise<InstallSpec[]> {
  const held = entries.map(({ origin, version, pinned, dependencies, dependency, formerIds }) => ({
    id: origin,
    version,
    pinned,
    // What needs nothing can only matter once another needs it, so the resolver is spared the rest.
    dependency: dependency || dependencies.length === 0,
    dependencies,
    renamedFrom: formerIds,
  }));
  const wanted = requests.map(({ origin, version }) => `${origin}@${version}`);
  const resolution = await attempt(() => resolvePlugins(context, wanted, held, mayTake));
  if (isPlugportError(resolution)) throw forCurator(entries, resolution);
  const listed = resolution.specs.find(({ origin }) => origin !== undefined);
  if (!listed) return resolution.specs;
  throw new PlugportError(
    "dependency-missing",
    `${listed.id} is needed, and is itself an entry of a collection.`,
    `Ask the publisher to depend on ${listed.origin}.`,
  );
}

/** Where two names have become one, the resolver has met each one's ranges apart. */
function requireRangesMet(entries: Entry[], changed: Set<Entry>): void {
  const find = byOrigin(entries);
  for (const { origin, dependencies } of entries) {
    for (const dependency of dependencies) {
      const [needed, { range }] = [find(dependencyId(dependency, origin)), dependency];
      if (!needed || !changed.has(needed) || range === null || inRange(needed.version, range)) continue;
      const chain = describeChain([nameKey(origin)], nameKey(needed.origin), range);
      throw forCurator(entries, new PlugportError("version-conflict", `${needed.version} does not meet ${chain}.`, ""));
    }
  }
}

function forCurator(entries: Entry[], error: PlugportError): PlugportError {
  const { code, message } = error;
  if (entries.some(({ isVisible, origin }) => !isVisible && message.includes(nameKey(origin))))
    return new PlugportError(code, "It conflicts with an entry that you cannot see.", "Ask the operator.");
  return code === "version-conflict" ? new PlugportError(code, message, CONFLICT_HINT) : error;
}
