// Where a plugin's skills are.
import { posix } from "node:path";
import { MARKETPLACE_FILES } from "../marketplace/locations.ts";
import type { Reading } from "./reading.ts";

export function skillFiles(reading: Reading): string[] {
  const skillsAt = (path: string): string[] => {
    if (reading.files.has(path)) return [path];
    const own = skillIn(reading, path);
    return own.length > 0 ? own : reading.children(path).flatMap((folder) => skillsUnder(reading, folder));
  };
  const usual = picksItsOwn(reading) ? [] : usualSkillFiles(reading);
  return [...new Set([...usual, ...skillPlaces(reading).flatMap(skillsAt)])];
}

/** Those that a host finds without being told. */
export function usualSkillFiles(reading: Reading): string[] {
  const folders = reading.children("skills").length > 0 ? reading.children("skills") : [""];
  return folders.flatMap((folder) => skillsUnder(reading, folder));
}

/** The files and folders that are declared. */
export function skillPlaces(reading: Reading): string[] {
  const declared = picksItsOwn(reading) ? reading.entry.get("skills").items() : reading.declared("skills");
  return [...new Set(declared.flatMap((node) => reading.resolve(node) ?? []))];
}

/** Entries that share a marketplace's root each pick their own skills out of it. */
function picksItsOwn({ entry, files }: Reading): boolean {
  return entry.get("skills").exists && MARKETPLACE_FILES.some((path) => files.has(path));
}

function skillsUnder(reading: Reading, folder: string): string[] {
  const own = skillIn(reading, folder);
  return own.length > 0 || folder === "" || !reading.layout.nestsSkills
    ? own
    : reading.children(folder).flatMap((child) => skillsUnder(reading, child));
}

function skillIn(reading: Reading, folder: string): string[] {
  return reading
    .children(folder)
    .filter((path) => posix.basename(path).toLowerCase() === "skill.md" && reading.files.has(path))
    .slice(0, 1);
}
