import { pMapIterable } from "p-map";
import { attempt } from "../format/attempt.ts";
import { isPlugportError, type PlugportError } from "../format/errors.ts";
import { groupBy } from "../format/group-by.ts";
import { upstreamKey, type RemoteSource } from "../format/source.ts";
import type { Tree } from "../format/tree/tree.ts";
import type { Fetcher } from "./fetcher.ts";
import type { SourcePolicy } from "./policy/source-policy.ts";
import { arrival, type Fetched, type OpenTree, type Pin } from "./upstream.ts";

export type Delivery<Item> = { item: Item } & (
  | { state: "failed"; error: PlugportError }
  | { state: "skipped"; pin: Pin }
  /** The tree may be used until the next delivery is asked for. */
  | { state: "fetched"; pin: Pin; pinned: RemoteSource; credentialed: boolean; openTree: () => Promise<Tree> }
);

export const UPSTREAMS_AT_ONCE = 8;

/**
 * Pins and fetches many sources: each repository or package once, and several at a time. One that fails stops no
 * other. `isWanted` can skip a source once its pin is known.
 */
export async function* fetchSources<Item extends { source: RemoteSource }>(
  items: Item[],
  { fetcher, policy }: { fetcher: Fetcher; policy: SourcePolicy | null },
  isWanted: (item: Item, pin: Pin) => boolean = () => true,
): AsyncIterable<Delivery<Item>> {
  async function fetchGroup(
    group: Item[],
  ): Promise<{ item: Item; pin: Pin | PlugportError; fetched?: Fetched | PlugportError }[]> {
    const [first] = group;
    if (!first) return [];
    const upstream = await fetcher.upstream(first.source, policy);
    const pins = await Promise.all(
      group.map(async (item) => ({ item, pin: await attempt(() => upstream.resolve(item.source.ref)) })),
    );
    const wants = new Map(
      pins.flatMap(({ item, pin }) =>
        isPlugportError(pin) || !isWanted(item, pin) ? [] : [[item, { id: pin.id, folder: item.source.folder }]],
      ),
    );
    const outcomes = wants.size > 0 ? await upstream.fetch([...wants.values()]) : new Map();
    return Promise.all(
      pins.map(async (each) => {
        const want = wants.get(each.item);
        return { ...each, fetched: want && (await attempt(() => arrival(outcomes, want.id))) };
      }),
    );
  }

  const groups = groupBy(items, ({ source }) => upstreamKey(source)).values();
  // What has arrived waits on disk, so fetching need not wait for reading.
  for await (const group of pMapIterable(groups, fetchGroup, {
    concurrency: UPSTREAMS_AT_ONCE,
    backpressure: Infinity,
  })) {
    for (const sharing of groupBy(group, ({ pin }) => (isPlugportError(pin) ? "" : pin.id)).values()) {
      let tree: Promise<OpenTree> | undefined;
      try {
        for (const { item, pin, fetched } of sharing) {
          if (isPlugportError(pin)) yield { item, state: "failed", error: pin };
          else if (isPlugportError(fetched)) yield { item, state: "failed", error: fetched };
          else if (!fetched) yield { item, state: "skipped", pin };
          else {
            const pinned = { ...item.source, ref: pin.id };
            const openTree = (): Promise<Tree> => (tree ??= fetched.openTree());
            yield { item, state: "fetched", pin, pinned, credentialed: fetched.credentialed, openTree };
          }
        }
      } finally {
        (await tree?.catch(() => null))?.close();
      }
    }
  }
}
