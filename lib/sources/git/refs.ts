/** Full ref names, each with the commit that it leads to. */
export type Refs = ReadonlyMap<string, string>;

export const REF_PATTERNS = ["HEAD", "refs/heads/*", "refs/tags/*"];

/** Reads what `git ls-remote` or `git show-ref` prints. An annotated tag's second line, which names its commit, replaces its first. */
export function parseRefs(listing: string): Refs {
  // Not by a pattern's own line ends, which include characters that a branch's name may hold.
  const lines = listing.split("\n").filter((line) => /^[0-9a-f]{40}[\t ]/.test(line));
  return new Map(lines.map((line) => [line.slice(41).replace(/\^\{\}$/, ""), line.slice(0, 40)]));
}

/** In git's own order, so a tag wins over a branch of the same name. */
export function findRef(refs: Refs, ref: string): { id: string; follows: boolean } | null {
  for (const name of [ref, `refs/${ref}`, `refs/tags/${ref}`, `refs/heads/${ref}`]) {
    const id = refs.get(name);
    if (id) return { id, follows: !name.startsWith("refs/tags/") };
  }
  return null;
}
