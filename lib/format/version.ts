import { hexOf } from "./digest.ts";

const IDENTIFIERS = String.raw`[0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)*`;
const EXACT = new RegExp(String.raw`^[vV]?(\d+\.\d+\.\d+(?:-${IDENTIFIERS})?(?:\+${IDENTIFIERS})?)$`);
const LONGEST = 200;

/** The one version that the text names, or null for a range, a tag or anything else. */
export function exactVersion(text: string): string | null {
  return text.length > LONGEST ? null : (EXACT.exec(text.trim())?.[1] ?? null);
}

/** The strings that a release may go by, best first. A registry gives it the first that is free. */
export function versionCandidates(version: string | null, release: string): string[] {
  const stem = version === null ? "0.0.0+" : `${version}${version.includes("+") ? "." : "+"}`;
  const hex = hexOf(release);
  // A publisher can declare, and so take, the short form of another release's string.
  const suffixed = [8, 16, 32].map((length) => stem + hex.slice(0, length));
  return version === null ? suffixed : [version, ...suffixed];
}

/** Whether a release got a suffix because its declared version already named other content. */
export function isReused(declared: string | null, version: string): boolean {
  return declared !== null && declared !== version;
}
