// Replaces several files as one. All are written beside their targets first, so a full disk changes nothing. A journal
// then says that they count, and whoever finds it finishes the renames.
import { chmodSync, existsSync, lstatSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { sha256 } from "../../../format/digest.ts";
import { readIfThere, readJson } from "../disk.ts";

export interface Replacement {
  path: string;
  text: string | Uint8Array;
  isPrivate?: boolean;
}

export function isCommitPending(home: string): boolean {
  return existsSync(journalOf(home));
}

/** Needs the lock. */
export function commitFiles(home: string, replacements: Replacement[]): void {
  if (replacements.length === 0) return;
  const journal = journalOf(home);
  const staged = [
    ...replacements,
    { path: journal, text: JSON.stringify(Object.fromEntries(replacements.map(({ path }) => [path, hashOf(path)]))) },
  ];
  try {
    for (const replacement of staged) stage(replacement);
    renameSync(stagedPath(journal), journal);
  } catch (error) {
    discardStaged(staged.map(({ path }) => path));
    throw error;
  }
  finishCommit(home);
}

/** Needs the lock. A commit is given up if somebody has changed one of its files since, as by a checkout. */
export function finishCommit(home: string): void {
  if (!isCommitPending(home)) return;
  const pending = readJson(journalOf(home))
    .entries()
    .filter(([path]) => existsSync(stagedPath(path)));
  if (pending.every(([path, hash]) => hashOf(path) === hash.value))
    for (const [path] of pending) renameSync(stagedPath(path), path);
  else discardStaged(pending.map(([path]) => path));
  rmSync(journalOf(home));
}

/** Needs the lock. Removes what a command that died before its commit left beside these files. */
export function discardStaged(paths: string[]): void {
  for (const path of paths) rmSync(stagedPath(path), { force: true });
}

function stage({ path, text, isPrivate = false }: Replacement): void {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  const mode = isPrivate ? 0o600 : stats?.isFile() ? stats.mode : undefined;
  discardStaged([path]);
  writeFileSync(stagedPath(path), text, { flag: "wx", mode, flush: true });
  if (mode !== undefined) chmodSync(stagedPath(path), mode);
}

function hashOf(path: string): string {
  return sha256(readIfThere(path) ?? "");
}

function stagedPath(path: string): string {
  return join(dirname(path), `.${basename(path)}.next`);
}

function journalOf(home: string): string {
  return join(home, "journal.json");
}
