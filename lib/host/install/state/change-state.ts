import { mkdirSync, realpathSync } from "node:fs";
import { basename, dirname } from "node:path";
import { sha256 } from "../../../format/digest.ts";
import { PlugportError } from "../../../format/errors.ts";
import { nameKey } from "../../../format/identity.ts";
import { JsonNode } from "../../../format/json/json-node.ts";
import type { KodineLock, Personal, WantedPlugin } from "../../../format/stored.ts";
import { compareText } from "../../../format/text.ts";
import type { Scope } from "../../types.ts";
import { withLock } from "./claims.ts";
import { commitFiles, discardStaged, type Replacement } from "./commit.ts";
import { isSame } from "./is-same.ts";
import { readLockedState } from "./read-state.ts";
import { isLocked, snapshotOf, type Damage, type Entry, type State } from "./state.ts";
import type { Workspace } from "./workspace.ts";

export interface ChangeOptions {
  /** The state as it was read before, which saves parsing it again. */
  known?: State;
  /** Writes only the user's own file. */
  personalOnly?: boolean;
  /** Also drops the lockfile's strays, when nothing else would rewrite it. */
  tidies?: boolean;
}

/** Locks, reads afresh, lets `change` work on a copy, and replaces the files that differ, all or none. */
export function changeState<T>(
  workspace: Workspace,
  scope: Scope,
  change: (state: State) => T,
  options: ChangeOptions = {},
): Promise<T> {
  return withLock(workspace.home, () => {
    const before = readLockedState(workspace, scope, options.known);
    const after = { ...before, plugins: new Map(before.plugins), absent: new Map(before.absent) };
    const result = change(after);
    const { files, damage, bytes } = before;
    const texts = Object.entries(changedFiles(before, after, options));
    const replacements: Replacement[] = [];
    const notices: string[] = [];
    for (const file of ["wanted", "locked", "personal"] as const) {
      const text = texts.find(([name]) => name === file)?.[1];
      if (text === undefined || bytes[file]?.toString() === text) continue;
      const isDamaged = damage.some((each) => each.file === file && !each.isTyped);
      const [path, isPrivate, old] = [targetOf(before, file, isDamaged), file === "personal", bytes[file]];
      if (old && isDamaged) {
        const copy = `${path}.damaged-${sha256(old).slice(0, 8)}`;
        replacements.push({ path: copy, text: old, isPrivate });
        notices.push(`${path} was damaged, and is rebuilt. The damaged copy is ${copy}.`);
      }
      replacements.push({ path, text, isPrivate });
    }
    mkdirSync(dirname(files.personal), { recursive: true, mode: 0o700 });
    discardStaged([files.wanted, files.locked]);
    commitFiles(workspace.home, replacements);
    for (const message of notices)
      workspace.options.onWarning?.({
        severity: "warning",
        code: "state-rebuilt",
        message,
        hint: "Check the result with `plugport list`, then delete the copy.",
      });
    return result;
  });
}

/** A file that is a link stays one. But a pull can bring a link to any file, which must be neither overwritten nor copied. */
function targetOf({ scope, files, bytes }: State, file: Damage["file"], isDamaged: boolean): string {
  const path = files[file];
  const real = bytes[file] ? realpathSync(path) : path;
  if (real === path || scope === "user" || file === "personal") return real;
  if (!isDamaged && real.startsWith(`${files.folder}/`) && basename(real).includes("plugport")) return real;
  throw new PlugportError(
    "linked-state",
    `${path} is a link to ${real}, which is not a sound Plugport file of this project.`,
    "Delete the link, or put a copy in its place.",
  );
}

/** A shared file is left as it is written unless what it says has changed. */
function changedFiles(before: State, after: State, options: ChangeOptions): Partial<Record<Damage["file"], string>> {
  const entries = [...after.plugins].toSorted(([a], [b]) => compareText(a, b)).map(([, entry]) => entry);
  const differs = (file: "wanted" | "locked"): boolean =>
    !options.personalOnly &&
    (before.damage.some((each) => each.file === file && !each.isTyped) ||
      before.plugins.size !== after.plugins.size ||
      entries.some((entry) => !isSame(entry[file], before.plugins.get(nameKey(entry.id))?.[file])));
  const hasStrays = !options.personalOnly && options.tidies && before.strays.length > 0;
  const locks = entries.filter(isLocked).map(({ id, locked }) => [id, locked]);
  // The record of what was installed belongs to the files as they will be.
  const own = entries.map((entry): [string, Personal] => [
    nameKey(entry.id),
    isLocked(entry) && entry !== before.plugins.get(nameKey(entry.id))
      ? { ...entry.personal, installed: snapshotOf(entry) }
      : entry.personal,
  ]);
  const { folder } = after.files;
  return {
    ...(differs("wanted") && {
      wanted: readable({ ...before.projectFile, plugins: wishesOf(before, after, entries) }),
    }),
    ...((differs("locked") || hasStrays || !isSame(before.kodine, after.kodine)) && {
      locked: readable({ lockfileVersion: 1, plugins: Object.fromEntries(locks), kodine: unlessEmpty(after.kodine) }),
    }),
    personal: JSON.stringify({
      personalVersion: 1,
      folder,
      trusted: after.trusted,
      plugins: Object.fromEntries([...after.absent, ...own]),
    }),
  };
}

/** A record that cannot be read stays as it was typed, unless this change replaces or removes its plugin. */
function wishesOf(before: State, after: State, entries: Entry[]): Record<string, unknown> {
  const wishes = new Map<string, unknown>(entries.map(({ id, wanted }) => [id, inProjectOrder(wanted)]));
  const written = JsonNode.of(before.projectFile, "").get("plugins");
  for (const { id, file } of before.damage) {
    if (file !== "wanted" || id === null) continue;
    const [was, is] = [before.plugins.get(nameKey(id)), after.plugins.get(nameKey(id))];
    if (isSame(was?.wanted, is?.wanted)) wishes.set(id, written.get(id).value);
  }
  return Object.fromEntries(wishes);
}

function inProjectOrder({ registry, source, version, dependency, enabled, ...rest }: WantedPlugin): WantedPlugin {
  return { registry, source, version, dependency, enabled, ...rest };
}

function unlessEmpty({ plugins = {}, imports }: KodineLock): KodineLock | undefined {
  const sorted = Object.entries(plugins).toSorted(([a], [b]) => compareText(a, b));
  if (sorted.length === 0) return imports && { imports };
  return { plugins: Object.fromEntries(sorted), imports };
}

function readable(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}
