// Replaces several files as one. All are written beside their targets first, so a full disk changes nothing. A journal
// then says that they count, and whoever finds it finishes the renames.
import {
  chmodSync,
  existsSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { sha256 } from "../../../format/digest.ts";
import { errorCode } from "../../../format/errors.ts";
import { JsonNode } from "../../../format/json/json-node.ts";

export interface Replacement {
  path: string;
  text: string | Uint8Array;
  isPrivate?: boolean;
}

export function readIfThere(path: string): Buffer | null {
  try {
    return readFileSync(path);
  } catch (error) {
    if (errorCode(error) === "ENOENT") return null;
    throw error;
  }
}

export function isCommitPending(home: string): boolean {
  return existsSync(journalOf(home));
}

/** Needs the lock. */
export function commitFiles(home: string, replacements: Replacement[]): void {
  if (replacements.length === 0) return;
  const journal = journalOf(home);
  // A file that is a link stays one.
  const files = replacements.map((each) => ({
    ...each,
    path: existsSync(each.path) ? realpathSync(each.path) : each.path,
  }));
  const staged = [
    ...files,
    { path: journal, text: JSON.stringify(Object.fromEntries(files.map(({ path }) => [path, hashOf(path)]))) },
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
  const bytes = readIfThere(journalOf(home));
  if (!bytes) return;
  const pending = journalEntries(bytes).filter(([path]) => existsSync(stagedPath(path)));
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
  const mode = isPrivate ? 0o600 : statSync(path, { throwIfNoEntry: false })?.mode;
  discardStaged([path]);
  writeFileSync(stagedPath(path), text, { flag: "wx", mode, flush: true });
  if (mode !== undefined) chmodSync(stagedPath(path), mode);
}

function journalEntries(bytes: Buffer): [string, JsonNode][] {
  try {
    return JsonNode.of(JSON.parse(bytes.toString()), "").entries();
  } catch {
    return [];
  }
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
