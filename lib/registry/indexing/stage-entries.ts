import { setImmediate as yieldToTimers } from "node:timers/promises";
import { pMapIterable } from "p-map";
import type { StagedOutcome } from "../../../db/schema.ts";
import { sha256 } from "../../format/digest.ts";
import { locateEntry, readEntry } from "../../format/marketplace/read-entry.ts";
import type { Entry } from "../../format/marketplace/read-marketplace.ts";
import { listAhead, LISTED_AHEAD } from "../../format/plugin/read-folder.ts";
import type { EntryUpstream } from "../../format/reports.ts";
import { formatSource, type RemoteSource, type Source } from "../../format/source.ts";
import type { Tree } from "../../format/tree/tree.ts";
import type { Fetcher } from "../../sources/fetcher.ts";
import type { SourcePolicy } from "../../sources/policy/source-policy.ts";
import type { ContentWriter } from "../content/store-content.ts";
import { stageRemoteEntries, type RemoteEntry } from "./remote-entries.ts";
import type { Run } from "./run.ts";
import { stagePlugin } from "./stage-plugin.ts";

export interface StagedEntry extends StagedOutcome {
  name: string;
  listedIn: string;
  listedFrom: string;
  upstream: EntryUpstream | null;
}

interface Staging {
  writer: ContentWriter;
  run: Run;
  fetcher: Fetcher;
  policy: SourcePolicy;
  marketplace: { source: Source; commit: string | null; credentialed: boolean };
  /** From the marketplace's last run. */
  previous: RemoteEntry[];
}

/** git reads the next plugin while we work on this one. More would only hold more plugins in memory. */
const READ_AHEAD = 2;

/** Reads every entry, first those in the repository and then those that point elsewhere, and stores their content. */
export async function stageEntries(
  tree: Tree,
  entries: Entry[],
  staging: Staging,
): Promise<{ entries: StagedEntry[]; remote: RemoteEntry[] }> {
  const { writer, run, marketplace } = staging;
  const staged: StagedEntry[] = [];
  const pointers: { entry: Entry; source: RemoteSource; staged: StagedEntry }[] = [];
  const whence = { source: marketplace.source, pin: marketplace.commit, credentialed: marketplace.credentialed };
  const url = marketplace.source.kind === "git" ? marketplace.source.url : undefined;
  const read = pMapIterable(
    listedAhead(tree, entries),
    async (entry) => ({ entry, result: await readEntry(tree, entry, url) }),
    {
      concurrency: READ_AHEAD,
    },
  );
  for await (const { entry, result } of read) {
    run.signal.throwIfAborted();
    const { name, status, diagnostics } = result;
    const one: StagedEntry = {
      name,
      status,
      diagnostics,
      listedIn: entry.file,
      listedFrom: sha256(JSON.stringify(entry.node.get("source").value ?? null)),
      upstream: null,
      plugin: result.status === "ok" ? await stagePlugin(writer, result, whence) : null,
    };
    staged.push(one);
    if (result.status === "remote") pointers.push({ entry, source: result.source, staged: one });
    run.onProgress({ step: "reading", done: staged.length, total: entries.length });
    // A plain folder never waits for anything, and the job's lease must still be renewed.
    await yieldToTimers();
  }

  const remote: RemoteEntry[] = [];
  run.onProgress({ step: "following", done: 0, total: pointers.length });
  for await (const [{ staged: one, source }, row] of stageRemoteEntries(pointers, staging)) {
    run.signal.throwIfAborted();
    const diagnostics = [...one.diagnostics, ...row.outcome.diagnostics];
    Object.assign(one, row.outcome, {
      diagnostics,
      upstream: { source: formatSource(source), pinned: !row.pin?.follows },
    });
    run.onProgress({ step: "following", done: remote.push(row), total: pointers.length });
  }
  await writer.flush();
  return { entries: staged, remote };
}

/** Gives the entries in batches, each with its folders listed. Whatever fails here is reported when it is read. */
async function* listedAhead(tree: Tree, entries: Entry[]): AsyncIterable<Entry> {
  const list = async (entry: Entry): Promise<void> => {
    const place = await locateEntry(tree, entry);
    if (typeof place === "string") await listAhead(tree, place);
  };
  for (let at = 0; at < entries.length; at += LISTED_AHEAD) {
    const batch = entries.slice(at, at + LISTED_AHEAD);
    await Promise.allSettled(batch.map(list));
    yield* batch;
  }
}
