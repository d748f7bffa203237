import type { Connection } from "../../../db/database.ts";
import type { ReviewedMove } from "../../format/collections.ts";
import { capabilityKey, changedFiles, difference, type Compared } from "../../format/compare.ts";
import { PlugportError } from "../../format/errors.ts";
import { patchOf } from "../../format/patch.ts";
import { readStored } from "../content/read-stored.ts";
import type { Entry } from "./entries.ts";
import { describeMove, type Move } from "./moves.ts";

/** For the patches of one review. */
export interface Allowance {
  files: number;
  lines: number;
}

/** By the rule by which a host asks its user again. What bears on what runs comes first, and so gets its patch first. */
export async function compareMove(
  connection: Connection,
  move: Move,
  allowance: Allowance,
): Promise<Omit<ReviewedMove, "wasRejected">> {
  const { from, to } = move;
  // A patch would show files that are no longer served.
  const isCompared = from !== null && from.isVisible && from.status !== "revoked";
  const old = isCompared ? await read(connection, from) : null;
  const next = to && (await read(connection, to));
  const [was, is] = [old, next].map((side) => side?.plugin.capabilities ?? []);
  const capabilities = difference(was ?? [], is ?? [], capabilityKey);
  const before = old ?? (next && nothingLike(next));
  const changed = before && next ? changedFiles(before, next).toSorted((a, b) => Number(b.runs) - Number(a.runs)) : [];
  const files = changed.map((file) => {
    const patch =
      before && next && allowance.files-- > 0 && allowance.lines > 0 ? patchOf(file.path, before, next) : null;
    allowance.lines -= patch?.length ?? 0;
    return { ...file, patch };
  });
  const changesWhatRuns =
    (from !== null && !isCompared) ||
    capabilities.added.length + capabilities.removed.length > 0 ||
    files.some(({ runs }) => runs);
  return { ...describeMove(move), changesWhatRuns, seenAt: to?.createdAt ?? null, isCompared, capabilities, files };
}

async function read(connection: Connection, entry: Entry): Promise<Compared> {
  const outcome = await readStored(connection, entry);
  if (outcome.status === "ok") return outcome;
  throw new PlugportError(
    "release-unreadable",
    `${entry.origin}@${entry.version} can no longer be read, so it cannot be compared.`,
    "Add the release that you want by its version.",
  );
}

function nothingLike({ plugin }: Compared): Compared {
  return { plugin: { ...plugin, capabilities: [], settings: [], entry: {} }, files: new Map() };
}
