import { posix } from "node:path";
import { attempt } from "../../format/attempt.ts";
import type { PlugportError } from "../../format/errors.ts";
import { groupBy } from "../../format/group-by.ts";
import { nameKey } from "../../format/identity.ts";
import { JsonNode } from "../../format/json/json-node.ts";
import { ENTRY_FILE, MARKETPLACE_FILES } from "../../format/marketplace/locations.ts";
import { locateEntry } from "../../format/marketplace/read-entry.ts";
import { readMarketplace } from "../../format/marketplace/read-marketplace.ts";
import { compareVersions } from "../../format/range.ts";
import { upstreamKey } from "../../format/source.ts";
import { joinPath } from "../../format/tree/paths.ts";
import type { Fetcher } from "../../sources/fetcher.ts";
import type { GitObjects } from "../../sources/git/objects.ts";
import { openSource } from "../../sources/open-source.ts";
import type { SourcePolicy } from "../../sources/policy/source-policy.ts";
import { isOutage } from "../../sources/retry.ts";
import { rereadContents } from "../content/reread-contents.ts";
import { openReach } from "../indexing/reach.ts";
import { loadRemoteEntries, type RemoteEntry } from "../indexing/remote-entries.ts";
import type { Run } from "../indexing/run.ts";
import { requireListedRow } from "../marketplaces/marketplace-row.ts";
import type { Registry } from "../registry.ts";
import type { Listed, Listing } from "./find-earlier.ts";
import { startWalk, type Walk } from "./walk.ts";
import { listWanted, type Wanted } from "./wanted.ts";

type Follower = RemoteEntry & { wanted: Wanted };

const MOST_PACKAGE_VERSIONS = 50;
/** A walk follows a run, which has asked GitHub whose the repositories are. */
const JUST_CHECKED_MS = 10 * 60 * 1000;

/**
 * Adds the versions that a marketplace's plugins had before we saw them. An entry with an exact pin gets only what the
 * marketplace once pinned, since the rest of that upstream was never listed; one that follows gets its upstream's.
 */
export async function addEarlierVersions(registry: Registry, name: string, run: Run): Promise<void> {
  const { db, builtinFolder } = registry;
  const marketplace = await requireListedRow(db.read, name);
  await rereadContents(db, marketplace.id, run.signal);
  const { source, commit: tip } = marketplace;
  const { fetcher, ownPolicy, entryPolicy } = await openReach(registry, marketplace, run, Date.now() - JUST_CHECKED_MS);
  const policy = entryPolicy(source, marketplace.private);
  const walk = startWalk(registry, marketplace, { fetcher, policy });
  const all = await listWanted(db.read, marketplace.id);
  // One repository that cannot be walked stops no other, and is tried again by the next walk.
  const faults: (PlugportError | void)[] = [];

  const behind = all.filter(({ walkedCommit }) => walkedCommit !== tip);
  for (const [since, wanted] of tip === null ? [] : groupBy(behind, ({ walkedCommit }) => walkedCommit)) {
    faults.push(
      await attempt(async () => {
        const { history, start } = await openSource(source, fetcher, builtinFolder, ownPolicy);
        if (!history || tip === null) return;
        const range = {
          source,
          tip,
          since,
          fileNames: [ENTRY_FILE, ...(start.endsWith(".json") ? [posix.basename(start)] : [])],
        };
        await walk.repository(await history(tip), range, (objects) => marketplaceListing(objects, start, wanted));
        await walk.publish(wanted, { walkedCommit: tip });
      }),
    );
  }

  const byKey = new Map(all.map((wanted) => [wanted.keys[0], wanted]));
  const followers = (await loadRemoteEntries(db.read, marketplace.id)).flatMap((row) => {
    const wanted = byKey.get(row.key);
    return row.pin?.follows && wanted?.declaredVersion && wanted.walkedPin !== row.pin.id ? [{ ...row, wanted }] : [];
  });
  const sharing = groupBy(followers, (each) =>
    [upstreamKey(each.source), each.pin?.id, each.wanted.walkedPin].join(" "),
  );
  for (const group of sharing.values()) faults.push(await attempt(() => walkUpstream(walk, group, fetcher, policy)));

  const failures = faults.filter((fault) => fault instanceof Error);
  if (failures[0]) throw failures.find(isOutage) ?? failures[0];
  await db.write((transaction) => run.finish(transaction, null));
}

function marketplaceListing(objects: GitObjects, start: string, all: Wanted[]): Listing {
  const byKey = new Map(all.flatMap((wanted) => wanted.keys.map((key) => [key, wanted])));
  return {
    files: [start, ...MARKETPLACE_FILES.map((file) => joinPath(start, file))],
    async at(commit) {
      const tree = objects.treeAt(commit);
      const file = await attempt(() => readMarketplace(tree, start));
      const listed = (file instanceof Error ? [] : file.entries).map(async (entry): Promise<Listed[]> => {
        const wanted = byKey.get(nameKey(entry.name ?? ""));
        const place = wanted ? await attempt(() => locateEntry(tree, entry)) : null;
        return !wanted || place === null || place instanceof Error ? [] : [{ wanted, node: entry.node, place }];
      });
      return (await Promise.all(listed)).flat();
    },
  };
}

/** Takes entries that follow one branch or package. */
async function walkUpstream(walk: Walk, group: Follower[], fetcher: Fetcher, policy: SourcePolicy): Promise<void> {
  const [first] = group;
  if (!first?.pin) return;
  const { source, pin } = first;
  // Today's entry cannot say which version an earlier commit was.
  const listed = group.map(({ wanted, entry: { version: _version, ...entry }, source: { folder } }) => ({
    wanted,
    node: JsonNode.of(entry, ENTRY_FILE),
    place: folder,
  }));
  if (source.kind === "git") {
    const range = { source, tip: pin.id, since: first.wanted.walkedPin, fileNames: [] };
    const listing = { files: [], at: () => Promise.resolve(listed) };
    await walk.repository(await fetcher.git(source, policy).history(pin.id), range, () => listing);
  } else {
    const versions = (await (await fetcher.npm(source, policy)).versions())
      .filter((version) => compareVersions(version, pin.id) < 0)
      .toSorted((a, b) => compareVersions(b, a))
      .slice(0, MOST_PACKAGE_VERSIONS);
    const time = Date.now() / 1000;
    await walk.pins(
      listed.flatMap((each) =>
        versions
          .filter((ref) => !each.wanted.seen.has(ref))
          .map((ref, at) => ({ ...each, source: { ...source, ref }, time: time - at })),
      ),
    );
  }
  await walk.publish(
    group.map(({ wanted }) => wanted),
    { walkedPin: pin.id },
  );
}
