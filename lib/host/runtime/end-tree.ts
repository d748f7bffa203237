// Ends a child with all that it started: its process group, and the descendants that have left the group.
import type { ChildProcess } from "node:child_process";
import { groupBy } from "../../format/group-by.ts";

/** For a server to notice that its input has ended, and then for anything to heed SIGTERM. */
const [INPUT_GRACE_MS, SIGNAL_GRACE_MS] = [300, 1000];
const POLL_MS = 4;
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

const doomed = new Set<ChildProcess>();
let watch: NodeJS.Timeout | undefined;

export async function endTree(child: ChildProcess, manner: "gently" | "at-once"): Promise<void> {
  if (child.pid === undefined) return;
  // Looked up first, since a process whose parent has gone can no longer be traced.
  const descendants = hasEnded(child) ? [] : await descendantsOf(child.pid);
  const signalAll = (signal: NodeJS.Signals | 0): boolean =>
    [...targetsOf(child), ...descendants].map((pid) => send(pid, signal)).includes(true);
  if (manner === "gently") {
    if (child.stdin?.writable) {
      child.stdin.end();
      await until(() => hasEnded(child), INPUT_GRACE_MS);
    }
    if (signalAll("SIGTERM")) await until(() => !signalAll(0), SIGNAL_GRACE_MS);
  }
  signalAll("SIGKILL");
  await until(() => hasEnded(child), SIGNAL_GRACE_MS);
}

export function hasEnded({ exitCode, signalCode }: ChildProcess): boolean {
  return exitCode !== null || signalCode !== null;
}

export function isGroupAlive({ pid }: ChildProcess): boolean {
  return pid !== undefined && send(-pid, 0);
}

/** For a program that exits, or is ended by a signal, without closing its runtime. Returns the function that calls it off. */
export function killAtExit(child: ChildProcess): () => void {
  if (!watch) {
    const { onExit }: typeof import("signal-exit") = require("signal-exit");
    const stop = onExit(killDoomed);
    for (const signal of SIGNALS) process.prependOnceListener(signal, deferToOthers);
    // Watching for signals is slow to set up, and keeps a program that is stuck in a loop from heeding them.
    const check = (): void => {
      if (doomed.size > 0) return;
      stop();
      for (const signal of SIGNALS) process.off(signal, deferToOthers);
      clearInterval(watch);
      watch = undefined;
    };
    watch = setInterval(check, SIGNAL_GRACE_MS).unref();
  }
  doomed.add(child);
  return () => void doomed.delete(child);
}

/** signal-exit ends the program if it is the only listener left, and a `once` listener is gone by the time it counts. */
function deferToOthers(signal: NodeJS.Signals): void {
  if (!process.rawListeners(signal).some((listener) => "listener" in listener)) return;
  const standIn = (): void => {};
  process.on(signal, standIn);
  process.nextTick(() => process.off(signal, standIn));
}

function killDoomed(): void {
  for (const pid of [...doomed].flatMap(targetsOf)) send(pid, "SIGKILL");
}

function targetsOf(child: ChildProcess): number[] {
  return child.pid === undefined ? [] : hasEnded(child) ? [-child.pid] : [-child.pid, child.pid];
}

/** False if it is gone. macOS answers EPERM for a group whose members have all exited. */
function send(pid: number, signal: NodeJS.Signals | 0): boolean {
  // Most calls are for a group that has just ended, and a stack trace would cost more than the call.
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

let listing: Promise<string> | undefined;

/** On a machine without `ps`, only the group is ended. */
async function descendantsOf(root: number): Promise<number[]> {
  const { execFile } = process.getBuiltinModule("node:child_process");
  // One listing serves all the children that are ended together.
  listing ??= Promise.resolve().then(() => {
    listing = undefined;
    return new Promise<string>((resolve) => execFile("ps", ["-A", "-o", "pid=,ppid="], (_, rows) => resolve(rows)));
  });
  const rows = Array.from((await listing.catch(() => "")).matchAll(/(\d+) +(\d+)/g), (row) => row.map(Number));
  const children = groupBy(rows, ([, , parent]) => parent);
  const found = new Set([root]);
  for (const pid of found) for (const [, child = root] of children.get(pid) ?? []) found.add(child);
  return [...found].slice(1);
}

async function until(isDone: () => boolean, patienceMs: number): Promise<void> {
  const deadline = Date.now() + patienceMs;
  while (!isDone() && Date.now() < deadline) await new Promise((resolve) => setTimeout(resolve, POLL_MS));
}
