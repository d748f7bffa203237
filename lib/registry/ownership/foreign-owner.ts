import { parseSource, type Source } from "../../format/source.ts";
import { ownerOf } from "../../sources/policy/source-policy.ts";

/** A marketplace's trust says nothing of another owner's repository, or of any package. */
export function foreignOwnerOf(marketplace: Source, releaseSource: string | null): string | null {
  const source = releaseSource === null ? null : parseSource(releaseSource);
  if (source?.kind === "npm") return `npm:${source.name}`;
  const owner = source?.kind === "git" ? ownerOf(source.url) : null;
  return marketplace.kind === "git" && owner === ownerOf(marketplace.url) ? null : owner;
}
