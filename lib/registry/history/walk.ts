import { setImmediate as yieldToOtherJobs } from "node:timers/promises";
import { inArray } from "drizzle-orm";
import { plugins, type StagedPlugin } from "../../../db/schema.ts";
import type { PlugportError } from "../../format/errors.ts";
import type { JsonNode } from "../../format/json/json-node.ts";
import { readRemoteEntry } from "../../format/marketplace/read-entry.ts";
import type { RemoteSource, Source } from "../../format/source.ts";
import type { Tree } from "../../format/tree/tree.ts";
import { fetchSources } from "../../sources/fetch-sources.ts";
import type { Fetcher } from "../../sources/fetcher.ts";
import { touchFiles } from "../../sources/git/git-upstream.ts";
import { readHistory, type Repository } from "../../sources/git/history.ts";
import { openObjects, type GitObjects } from "../../sources/git/objects.ts";
import type { SourcePolicy } from "../../sources/policy/source-policy.ts";
import { isOutage } from "../../sources/retry.ts";
import { createContentWriter } from "../content/store-content.ts";
import { recordEarlierRelease } from "../indexing/record-release.ts";
import { stagePlugin, type Whence } from "../indexing/stage-plugin.ts";
import { requireSameRow, type MarketplaceRow } from "../marketplaces/marketplace-row.ts";
import type { Registry } from "../registry.ts";
import { findEarlier, VERSION_FILES, type Listing } from "./find-earlier.ts";
import type { Wanted } from "./wanted.ts";

export interface Walk {
  /** Reads the versions that a repository's history holds, and those of the pins that its entries had. */
  repository(repository: Repository, range: Range, listing: (objects: GitObjects) => Listing): Promise<void>;
  pins(pins: FormerPin[]): Promise<void>;
  /** Publishes what was found, and notes how far these plugins have been looked at, unless a server was down. */
  publish(wanted: Wanted[], walked: Partial<Pick<Wanted, "walkedCommit" | "walkedPin">>): Promise<void>;
}

interface Range {
  source: Source;
  tip: string;
  since: string | null;
  /** The names of the files that say what is listed. */
  fileNames: string[];
}

interface FormerPin {
  wanted: Wanted;
  node: JsonNode;
  source: RemoteSource;
  /** In seconds. */
  time: number;
}

const IDS_AT_ONCE = 500;

export function startWalk(
  { db, quotas }: Registry,
  marketplace: MarketplaceRow,
  context: { fetcher: Fetcher; policy: SourcePolicy },
): Walk {
  const { signal } = context.fetcher;
  const writer = createContentWriter(db, { payer: marketplace.payerId, limit: quotas.bytes });
  const found: { pluginId: number; plugin: StagedPlugin; createdAt: string }[] = [];

  let outage: PlugportError | undefined;

  /** A version that cannot be read is passed over: nobody can mend the past. */
  async function read(
    { wanted, node, time }: Omit<FormerPin, "source">,
    place: Whence & { folder: string },
    openTree: () => Promise<Tree>,
  ): Promise<void> {
    signal.throwIfAborted();
    const result = await readRemoteEntry({ name: wanted.name, node }, place, openTree);
    const version = result.status === "ok" ? result.plugin.declaredVersion : null;
    if (result.status === "ok" && version !== null && !wanted.seen.has(version)) {
      wanted.seen.add(version);
      const createdAt = new Date(Math.min(time * 1000, Date.now())).toISOString();
      found.push({ pluginId: wanted.id, plugin: await stagePlugin(writer, result, place), createdAt });
    }
    await yieldToOtherJobs();
  }

  async function pins(former: FormerPin[]): Promise<void> {
    // A branch gives what it holds now, not what it held then.
    for await (const delivery of fetchSources(former, context, (_, { follows }) => !follows)) {
      if (delivery.state === "failed" && isOutage(delivery.error)) outage = delivery.error;
      if (delivery.state !== "fetched") continue;
      const { item, pinned, credentialed } = delivery;
      await read(item, { source: pinned, folder: pinned.folder, pin: pinned.ref, credentialed }, delivery.openTree);
    }
  }

  return {
    pins,
    async repository(repository, { source, fileNames, ...range }, listing) {
      const history = await readHistory(repository, { ...range, fileNames: [...fileNames, ...VERSION_FILES] }, signal);
      const earlier = await repository.explore((objects) => findEarlier(objects, history, listing(objects)));
      await repository.explore(async (objects) => {
        for (const { commit, place } of earlier.folders) await touchFiles(objects.treeAt(commit), place);
      });
      const timeOf = (commit: string): number => history.times.get(commit) ?? 0;
      const objects = openObjects(repository.path, { signal });
      try {
        for (const { commit, place, ...listed } of earlier.folders) {
          const whence = { source, folder: place, pin: commit, credentialed: repository.credentialed };
          await read({ ...listed, time: timeOf(commit) }, whence, () => Promise.resolve(objects.treeAt(commit)));
        }
      } finally {
        objects.close();
      }
      await pins(
        earlier.pins.map(({ commit, place, ...listed }) => ({ ...listed, source: place, time: timeOf(commit) })),
      );
    },
    async publish(wanted, walked) {
      const missed = outage;
      outage = undefined;
      await writer.flush();
      await db.write(async (transaction) => {
        await requireSameRow(transaction, marketplace);
        for (const release of found.splice(0)) await recordEarlierRelease(transaction, marketplace, release);
        if (missed) return;
        for (let at = 0; at < wanted.length; at += IDS_AT_ONCE) {
          const ids = wanted.slice(at, at + IDS_AT_ONCE).map(({ id }) => id);
          await transaction.update(plugins).set(walked).where(inArray(plugins.id, ids));
        }
      });
      if (missed) throw missed;
    },
  };
}
