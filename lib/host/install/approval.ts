// A release's hash does not cover the capabilities that a lockfile lists for it, and anyone can edit those.
import { sha256 } from "../../format/digest.ts";
import { nameKey } from "../../format/identity.ts";
import type { PinnedRelease } from "../../format/model.ts";
import type { State } from "./state.ts";

type Shown = Pick<PinnedRelease, "release" | "capabilities">;

/** For a release whose files are not here yet. It holds only if they turn out to run what the user was shown. */
export function approvalOnWord({ release, capabilities }: Shown): string {
  const words = capabilities.map(({ kind, file, label, detail }) => [kind, file, label, detail]);
  return `${release} ${sha256(JSON.stringify(words))}`;
}

export function isApproved({ approved }: State, id: string, shown: Shown): boolean {
  const approval = approved?.get(nameKey(id));
  return approval !== undefined && (approval === shown.release || approval === approvalOnWord(shown));
}
