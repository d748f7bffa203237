// Hashing and reading a plugin takes far longer than starting it, so the outcome is kept beside it, with each file's
// inode and change time. No edit can keep those.
import { readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import packageJson from "../../../../package.json" with { type: "json" };
import { READER_REVISION } from "../../../format/plugin/revision.ts";
import type { Runnable, RunnableRecord } from "../../../format/plugin/runnable.ts";
import type { LockedPlugin } from "../../../format/stored.ts";
import { hasPackagesBeside, pluginFolder } from "./layout.ts";
import type { Lease } from "./lease.ts";

interface Kept {
  madeBy: string;
  stamps: Record<string, string>;
  record: RunnableRecord;
}

const MADE_BY = `${packageJson.version} ${READER_REVISION}`;
/** A file that changed within one tick of the file system's clock could change again, unseen. */
const [FINE_TICK_MS, COARSE_TICK_MS] = [20, 2000];

/** A release from the store, checked against its hash. With no lease, nothing is written. */
export async function loadRunnable(
  home: string,
  id: string,
  locked: LockedPlugin,
  lease: Lease | null,
): Promise<Runnable> {
  const folder = pluginFolder(home, id, locked);
  const path = join(dirname(folder), `.runnable-${basename(folder)}`);
  const known = hasPackagesBeside(folder, locked) && readKept(path, folder);
  if (known) return known;

  const [{ loadPlugin }, { runnableOf }] = await Promise.all([
    import("./store.ts"),
    import("../../../format/plugin/runnable.ts"),
  ]);
  const since = Date.now();
  const loaded = loadPlugin(home, id, locked);
  const runnable = runnableOf(loaded);
  if (lease) keep(path, folder, lease, runnable, [...loaded.files.keys()], since);
  return runnable;
}

/** Null if it is missing, unreadable or out of date. */
function readKept(path: string, folder: string): Runnable | null {
  try {
    const bytes = readFileSync(path);
    const end = bytes.indexOf("\n");
    const { madeBy, stamps, record }: Kept = JSON.parse(bytes.toString("utf8", 0, end));
    if (madeBy !== `${MADE_BY} ${bytes.length - end}`) return null;
    for (const file in stamps) if (stampOf(statSync(`${folder}/${file}`)) !== stamps[file]) return null;
    let bodies: string[] | undefined;
    return { ...record, bodies: () => (bodies ??= JSON.parse(bytes.toString("utf8", end))) ?? [] };
  } catch {
    return null;
  }
}

function keep(path: string, folder: string, lease: Lease, runnable: Runnable, files: string[], since: number): void {
  const { bodies, ...record } = runnable;
  try {
    const all = files.map((file) => [file, statSync(`${folder}/${file}`)] as const);
    if (all.some(([, { ctimeMs }]) => ctimeMs > since - (ctimeMs % 1000 ? FINE_TICK_MS : COARSE_TICK_MS))) return;
    const tail = `\n${JSON.stringify(bodies())}`;
    const stamps = Object.fromEntries(all.map(([file, stats]) => [file, stampOf(stats)]));
    const kept: Kept = { madeBy: `${MADE_BY} ${Buffer.byteLength(tail)}`, stamps, record };
    const staged = lease.stagingPath();
    writeFileSync(staged, JSON.stringify(kept) + tail);
    renameSync(staged, path);
  } catch {
    // A home that cannot be written to only makes the next start slower.
  }
}

export function stampOf({ ino, size, ctimeMs }: { ino: number; size: number; ctimeMs: number }): string {
  return `${ino} ${size} ${ctimeMs}`;
}
