// How two releases differ, for a user who is asked to consent and for a curator who is asked to approve.
import type { Capability, FileChange } from "./model.ts";
import { footprintOf } from "./plugin/footprint.ts";
import type { Plugin } from "./plugin/read-plugin.ts";
import { compareText } from "./text.ts";
import type { PluginFiles } from "./tree/files.ts";

export interface Compared {
  plugin: Plugin;
  files: PluginFiles;
}

/** The patches are left for `patchOf`. */
export function changedFiles(old: Compared, next: Compared): FileChange[] {
  const [was, is] = [footprintOf(old.plugin, old.files), footprintOf(next.plugin, next.files)];
  // When only one of the two starts anything, the capabilities tell of that.
  const hasBoth = was.size > 0 && is.size > 0;
  const paths = new Set([...old.files.keys(), ...next.files.keys(), ...(hasBoth ? is.keys() : [])]);
  return [...paths].toSorted(compareText).flatMap((path): FileChange[] => {
    const [a, b] = [old.files.get(path), next.files.get(path)];
    const isEdited = a?.hash !== b?.hash || a?.executable !== b?.executable;
    const runs = was.get(path) !== is.get(path);
    if (!isEdited && !(runs && hasBoth)) return [];
    return [{ path, change: a && !b ? "removed" : b && !a ? "added" : "changed", runs, patch: null }];
  });
}

export function difference<T>(before: T[], after: T[], keyOf: (item: T) => string): { added: T[]; removed: T[] } {
  const [was, is] = [new Set(before.map(keyOf)), new Set(after.map(keyOf))];
  return {
    added: after.filter((item) => !was.has(keyOf(item))),
    removed: before.filter((item) => !is.has(keyOf(item))),
  };
}

export function capabilityKey({ kind, file, label, detail }: Capability): string {
  return JSON.stringify([kind, file, label, detail]);
}
