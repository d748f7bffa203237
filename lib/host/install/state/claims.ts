// A claim is a file named for the process that made it, so it lapses the moment that process dies, and anyone may then
// remove it without a race. Locks that go by age alone make the command after a crash wait.
import { closeSync, mkdirSync, openSync, rmSync, statSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { sha256 } from "../../../format/digest.ts";
import { errorCode, PlugportError } from "../../../format/errors.ts";
import { namesIn } from "../disk.ts";

/** A lock is held for milliseconds. An older claim is one whose process id has gone to another program. */
const LOCK_LIFE_MS = 30_000;
const PATIENCE_MS = 4 * LOCK_LIFE_MS;
const LONGEST_WAIT_MS = 40;

export function claimName(): string {
  return `${machine()}-${process.pid}-${Math.random().toString(36).slice(2)}`;
}

/** Null for a process on another machine that shares this folder, which cannot be asked. */
export function isClaimantRunning(name: string): boolean | null {
  const [owner, pid = ""] = name.split("-");
  if (!/^[1-9]\d*$/.test(pid)) return false;
  if (owner !== machine()) return null;
  try {
    return process.kill(Number(pid), 0);
  } catch (error) {
    return errorCode(error) === "EPERM";
  }
}

export function ageOf(path: string): number {
  return Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0);
}

/** Runs the work while no other of this user's processes does. It takes no disk space but an empty file. */
export async function withLock<T>(home: string, work: () => T): Promise<T> {
  const folder = join(home, "locks");
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const own = claimName();
  for await (const _ of tries(folder)) {
    closeSync(openSync(join(folder, own), "wx"));
    try {
      // Of two that claim at once, at least one sees the other.
      if (holdersOf(folder).every((name) => name === own)) return work();
    } finally {
      rmSync(join(folder, own), { force: true });
    }
  }
  throw new Error("The tries never end");
}

/** Waits for whatever is being done under the lock now. */
export async function untilUnlocked(home: string): Promise<void> {
  const folder = join(home, "locks");
  const holders = new Set(holdersOf(folder));
  if (holders.size === 0) return;
  for await (const _ of tries(folder)) if (!holdersOf(folder).some((name) => holders.has(name))) return;
}

function holdersOf(folder: string): string[] {
  return namesIn(folder).filter((name) => {
    if (isClaimantRunning(name) !== false && ageOf(join(folder, name)) < LOCK_LIFE_MS) return true;
    rmSync(join(folder, name), { force: true, recursive: true });
    return false;
  });
}

async function* tries(folder: string): AsyncIterable<number> {
  const deadline = Date.now() + PATIENCE_MS;
  for (let count = 1; Date.now() < deadline; count++) {
    yield count;
    await sleep(Math.random() * Math.min(2 ** count, LONGEST_WAIT_MS));
  }
  throw new PlugportError("busy", `Other processes keep the lock in ${folder}.`, "Try again when they have ended.");
}

function machine(): string {
  return sha256(hostname()).slice(0, 8);
}
