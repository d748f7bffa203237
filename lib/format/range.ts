import compare from "semver/functions/compare.js";
import satisfies from "semver/functions/satisfies.js";

/** Keeps leading zeros, as in 2027.01.02, from being refused. */
const LOOSE = { loose: true };

export function inRange(version: string, range: string): boolean {
  return satisfies(version, range, LOOSE);
}

export function compareVersions(a: string, b: string): number {
  return compare(a, b, LOOSE);
}
