// Works out a collection's entries after a change, with the resolver that installs use. It stores nothing.
import { and, eq, sql } from "drizzle-orm";
import { collectionReleases } from "../../../db/collection-schema.ts";
import { prepared } from "../../../db/prepared.ts";
import { contents, releases } from "../../../db/schema.ts";
import { attempt } from "../../format/attempt.ts";
import { isPlugportError, PlugportError } from "../../format/errors.ts";
import { nameKey } from "../../format/identity.ts";
import { enforceLimit } from "../../format/limits.ts";
import type { InstallSpec } from "../../format/model.ts";
import { resolvePlugins } from "../plugins/resolve-plugins.ts";
import { selectReleases } from "../plugins/select-releases.ts";
import type { Context } from "../registry.ts";
import { findRelease, withoutOrphans, type Curated, type Entry, type EntryRow } from "./entries.ts";
import { withDistinctNames } from "./name-clashes.ts";

export interface Request {
  origin: string;
  version: string;
  /** The entry that it takes the place of, which may have another name. */
  replaces?: Entry;
  marks?: Partial<Pick<EntryRow, "pinned" | "dependency">>;
}

const NOT_JUDGED = { seenId: null, judgeAt: 0, waitingId: null, waitingState: null, waitingUntil: null };

const selectListedBefore = prepared((connection) =>
  selectReleases(connection, { release: contents.hash })
    .innerJoin(collectionReleases, eq(collectionReleases.releaseId, releases.id))
    .where(
      and(
        eq(collectionReleases.collectionId, sql.placeholder("collectionId")),
        eq(collectionReleases.key, sql.placeholder("key")),
        eq(collectionReleases.version, sql.placeholder("version")),
      ),
    ),
);

/** An entry that does not change stays the same object. */
export async function planChange(context: Context, curated: Curated, requests: Request[]): Promise<Entry[]> {
  const draft = new Map(curated.entries.map((entry) => [nameKey(entry.origin), entry]));
  for (const { origin, replaces } of requests) if (replaces) rename(draft, replaces, origin);
  const marks = new Map(requests.map((request) => [nameKey(request.origin), request.marks]));
  const blank = { collectionId: curated.collection.id, pinned: false, dependency: true, rejected: [], history: [] };

  for (const spec of await resolve(context, [...draft.values()], requests)) {
    const id = nameKey(spec.id);
    const release = await findRelease(context, id, spec.version);
    const earlier = draft.get(id);
    const formerIds = [...new Set([...(earlier?.formerIds ?? []), ...(spec.renamedFrom ?? []).map(nameKey)])];
    const judgement = earlier?.releaseId === release.releaseId ? earlier : {};
    const entry = { ...blank, ...earlier, ...NOT_JUDGED, ...judgement, ...release, ...marks.get(id) };
    draft.set(id, { ...entry, key: nameKey(release.name), formerIds });
  }
  const entries = withDistinctNames(curated, withoutOrphans([...draft.values()]));
  enforceLimit("collectionEntries", entries.length, curated.collection.name);
  const known = new Set(curated.entries);
  for (const entry of entries) if (!known.has(entry)) await requireFreeVersion(context, curated, entry);
  return entries;
}

function rename(draft: Map<string, Entry>, entry: Entry, origin: string): void {
  const [from, to] = [nameKey(entry.origin), nameKey(origin)];
  if (from === to) return;
  draft.delete(from);
  const kept = draft.get(to) ?? { ...entry, origin };
  const formerIds = [...new Set([...kept.formerIds, ...entry.formerIds, from])].filter((id) => id !== to);
  draft.set(to, { ...kept, formerIds, dependency: kept.dependency && entry.dependency });
}

async function resolve(context: Context, entries: Entry[], requests: Request[]): Promise<InstallSpec[]> {
  const held = entries.map((entry) => ({ ...entry, id: entry.origin, renamedFrom: entry.formerIds }));
  const wanted = requests.map(({ origin, version }) => `${origin}@${version}`);
  const resolution = await attempt(() => resolvePlugins(context, wanted, held));
  if (!isPlugportError(resolution)) {
    const listed = resolution.specs.find(({ origin }) => origin !== undefined);
    if (!listed) return resolution.specs;
    throw new PlugportError(
      "dependency-missing",
      `${listed.id} is needed, and is itself an entry of a collection.`,
      `Ask the publisher to depend on ${listed.origin}.`,
    );
  }
  const { code, message } = resolution;
  if (entries.some(({ isVisible, origin }) => !isVisible && message.includes(nameKey(origin))))
    throw new PlugportError(code, "It conflicts with an entry that you cannot see.", "Ask the operator.");
  if (code !== "version-conflict") throw resolution;
  throw new PlugportError(
    code,
    message,
    "Unpin or remove the entry that is in the way, or add versions that agree together.",
  );
}

async function requireFreeVersion({ registry }: Context, { collection }: Curated, entry: Entry): Promise<void> {
  const { collectionId, key, version, name, origin } = entry;
  const [before] = await selectListedBefore(registry.db.read).execute({ collectionId, key, version });
  if (!before || before.release === entry.release) return;
  throw new PlugportError(
    "version-taken",
    `${collection.name}/${name}@${version} has named other content than that of ${origin}, and lockfiles may hold it.`,
    `Add another version of ${origin}, or add it to another collection.`,
  );
}
