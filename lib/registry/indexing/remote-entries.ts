import { eq } from "drizzle-orm";
import pMap from "p-map";
import type { Connection } from "../../../db/database.ts";
import { placeholders, prepared } from "../../../db/prepared.ts";
import { remoteEntries, type StagedOutcome } from "../../../db/schema.ts";
import { attempt } from "../../format/attempt.ts";
import { Diagnostics } from "../../format/diagnostics.ts";
import { sha256 } from "../../format/digest.ts";
import { nameKey } from "../../format/identity.ts";
import { isObject } from "../../format/json/json-node.ts";
import { readRemoteEntry } from "../../format/marketplace/read-entry.ts";
import type { Entry } from "../../format/marketplace/read-marketplace.ts";
import { READER_REVISION } from "../../format/plugin/revision.ts";
import type { RemoteSource } from "../../format/source.ts";
import { fetchSources, UPSTREAMS_AT_ONCE, type Delivery } from "../../sources/fetch-sources.ts";
import type { Fetcher } from "../../sources/fetcher.ts";
import { mayLogIn, type SourcePolicy } from "../../sources/policy/source-policy.ts";
import type { Pin } from "../../sources/upstream.ts";
import type { ContentWriter } from "../content/store-content.ts";
import { RETRY_AFTER_MS } from "./run.ts";
import { stagePlugin } from "./stage-plugin.ts";

export type RemoteEntry = Omit<typeof remoteEntries.$inferSelect, "marketplaceId">;

interface Pointer {
  entry: Entry;
  source: RemoteSource;
}

const insertRow = prepared((connection) =>
  connection
    .insert(remoteEntries)
    .values(
      placeholders("marketplaceId", "key", "pin", "fingerprint", "line", "triedAt", "source", "entry", "outcome"),
    ),
);

export async function loadRemoteEntries(connection: Connection, marketplaceId: number): Promise<RemoteEntry[]> {
  return await connection.select().from(remoteEntries).where(eq(remoteEntries.marketplaceId, marketplaceId));
}

export async function saveRemoteEntries(
  transaction: Connection,
  marketplaceId: number,
  rows: RemoteEntry[],
): Promise<void> {
  await transaction.delete(remoteEntries).where(eq(remoteEntries.marketplaceId, marketplaceId));
  for (const row of rows) await insertRow(transaction).execute({ ...row, marketplaceId });
}

/** Costs one look-up for each upstream that an entry follows by name, and none for an exact pin. */
export async function havePinsMoved(
  rows: RemoteEntry[],
  fetcher: Fetcher,
  policy: SourcePolicy,
  isPoll: boolean,
): Promise<boolean> {
  if (rows.some(({ pin, triedAt }) => !pin && (!isPoll || Date.now() - triedAt > RETRY_AFTER_MS))) return true;
  const hasMoved = async ({ source, pin }: RemoteEntry): Promise<boolean> => {
    if (!pin) return false;
    const now = await attempt(async () => (await fetcher.upstream(source, policy)).resolve(source.ref));
    return now instanceof Error || now.id !== pin.id || now.credentialed !== pin.credentialed;
  };
  return (await pMap(rows, hasMoved, { concurrency: UPSTREAMS_AT_ONCE })).includes(true);
}

/** Fetches and reads the entries whose pin or text is new. The others keep what the last run made of them. */
export async function* stageRemoteEntries<Item extends Pointer>(
  pointers: Item[],
  context: { fetcher: Fetcher; policy: SourcePolicy; writer: ContentWriter; previous: RemoteEntry[] },
): AsyncIterable<[Item, RemoteEntry]> {
  const { policy, writer } = context;
  const previous = new Map(context.previous.filter(({ pin }) => pin).map((row) => [row.fingerprint, row]));
  const fingerprintOf = ({ entry, source }: Pointer, pin: Pin): string =>
    sha256(JSON.stringify([READER_REVISION, entry.file, entry.node.value, source, pin, mayLogIn(policy, source)]));

  async function outcomeOf(delivery: Delivery<Item>, line: number): Promise<StagedOutcome> {
    const { entry, source } = delivery.item;
    if (delivery.state === "failed") {
      const diagnostics = new Diagnostics();
      diagnostics.caught("error", delivery.error, entry.node.get("source").place);
      return { status: "invalid", diagnostics: diagnostics.list, plugin: null, private: mayLogIn(policy, source) };
    }
    if (delivery.state === "skipped") {
      const last = previous.get(fingerprintOf(delivery.item, delivery.pin));
      if (!last) throw new Error(`${entry.name} was skipped with no earlier outcome`);
      // The entry is the same, though it may have moved in its file.
      const diagnostics = last.outcome.diagnostics.map((each) =>
        each.file === entry.file && each.line ? { ...each, line: each.line + line - last.line } : each,
      );
      return { ...last.outcome, diagnostics };
    }
    const { pin, pinned, credentialed, openTree } = delivery;
    const result = await readRemoteEntry(entry, { source: pinned, folder: pinned.folder }, openTree);
    const plugin =
      result.status === "ok" ? await stagePlugin(writer, result, { source, pin: pin.id, credentialed }) : null;
    return { status: result.status, diagnostics: result.diagnostics, plugin, private: credentialed };
  }

  for await (const delivery of fetchSources(
    pointers,
    context,
    (item, pin) => !previous.has(fingerprintOf(item, pin)),
  )) {
    const { item } = delivery;
    const { name, node } = item.entry;
    const line = node.place.line ?? 0;
    const outcome = await outcomeOf(delivery, line);
    const hasFailed = delivery.state === "failed" || outcome.diagnostics.some(({ code }) => code === "fetch-failed");
    const pin = hasFailed ? null : delivery.pin;
    const entry = isObject(node.value) ? node.value : {};
    const fingerprint = pin ? fingerprintOf(item, pin) : "";
    yield [
      item,
      { key: nameKey(name ?? ""), pin, fingerprint, line, triedAt: Date.now(), source: item.source, entry, outcome },
    ];
  }
}
