// Hashing and reading a plugin takes far longer than starting it, so the outcome is kept beside it, with each file's
// inode and change time. No edit can keep those.
import { readFileSync, renameSync, statSync, writeFileSync, type Stats } from "node:fs";
import { basename, join } from "node:path";
import packageJson from "../../../../package.json" with { type: "json" };
import { sha256 } from "../../../format/digest.ts";
import { READER_REVISION } from "../../../format/plugin/revision.ts";
import type { Runnable, RunnableRecord } from "../../../format/plugin/runnable.ts";
import type { LockedPlugin } from "../../../format/stored.ts";
import { addsUp } from "./adds-up.ts";
import { hasPackagesBeside, pluginFolder } from "./layout.ts";
import type { Lease } from "./lease.ts";

interface Kept {
  stamps: Record<string, string>;
  record: RunnableRecord;
}

/** A file that changed within one tick of the file system's clock could change again, unseen. */
const [FINE_TICK_MS, COARSE_TICK_MS] = [20, 2000];

/** A release from the store, checked against its hash. With no lease, nothing kept is used or written. */
export async function loadRunnable(
  home: string,
  id: string,
  locked: LockedPlugin,
  lease: Lease | null,
): Promise<Runnable> {
  const folder = pluginFolder(home, id, locked);
  // Revocations and policies judge the record, so it must be that of the release whose reading is kept.
  const known = lease && addsUp(locked) && hasPackagesBeside(folder, locked) && readKept(folder);
  if (known) return known;

  const [{ loadPlugin }, { runnableOf }] = await Promise.all([
    import("./store.ts"),
    import("../../../format/plugin/runnable.ts"),
  ]);
  const since = Date.now();
  const loaded = loadPlugin(home, id, locked);
  const runnable = runnableOf(loaded);
  if (lease) keep(folder, lease, runnable, [...loaded.files.keys()], since);
  return runnable;
}

/** Null if it is missing, unreadable or out of date. */
function readKept(folder: string): Runnable | null {
  try {
    const [seal, text = ""] = readFileSync(join(folder, keptFile(folder, "record")), "utf8").split("\n");
    if (seal !== sealOf(text)) return null;
    const { stamps, record }: Kept = JSON.parse(text);
    for (const file in stamps) if (stampOf(statSync(`${folder}/${file}`)) !== stamps[file]) return null;
    let bodies: string[] | undefined;
    const read = (): string[] => JSON.parse(readFileSync(join(folder, keptFile(folder, "bodies")), "utf8"));
    return { ...record, bodies: () => (bodies ??= read()) };
  } catch {
    return null;
  }
}

function keep(folder: string, lease: Lease, { bodies, ...record }: Runnable, files: string[], since: number): void {
  function write(file: string, text: string): void {
    const staged = lease.stagingPath();
    writeFileSync(staged, text);
    renameSync(staged, join(folder, file));
  }
  try {
    const statsOf = (file: string): [string, Stats] => [file, statSync(`${folder}/${file}`)];
    const all = files.map(statsOf);
    if (all.some(([, { ctimeMs }]) => ctimeMs > since - (ctimeMs % 1000 ? FINE_TICK_MS : COARSE_TICK_MS))) return;
    write(keptFile(folder, "bodies"), JSON.stringify(bodies()));
    const stamps = [...all, statsOf(keptFile(folder, "bodies"))].map(([file, stats]) => [file, stampOf(stats)]);
    const kept: Kept = { stamps: Object.fromEntries(stamps), record };
    const text = JSON.stringify(kept);
    write(keptFile(folder, "record"), `${sealOf(text)}\n${text}`);
  } catch {
    // A home that cannot be written to only makes the next start slower.
  }
}

/** It shows damage, and another release of Plugport. Whoever could forge it could change the approval too. */
function sealOf(text: string): string {
  return sha256(packageJson.version + text);
}

/** From the plugin's folder. */
function keptFile(folder: string, part: "record" | "bodies"): string {
  return `../.runnable-${READER_REVISION}-${part}-${basename(folder)}`;
}

export function stampOf({ ino, size, ctimeMs }: Stats): string {
  return `${ino} ${size} ${ctimeMs}`;
}
