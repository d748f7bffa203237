import { releaseHash } from "../../../format/digest.ts";
import type { PinnedRelease } from "../../../format/model.ts";
import { versionCandidates } from "../../../format/version.ts";

/** Whether a record's hash and version are those of its other fields. */
export function addsUp(pinned: PinnedRelease): boolean {
  const { release, version, declaredVersion } = pinned;
  return releaseHash(pinned) === release && versionCandidates(declaredVersion, release).includes(version);
}
