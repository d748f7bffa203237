import { attempt } from "../../format/attempt.ts";
import { groupBy } from "../../format/group-by.ts";
import { nameKey } from "../../format/identity.ts";
import type { JsonNode } from "../../format/json/json-node.ts";
import { MANIFEST_FILES } from "../../format/plugin/fields.ts";
import { peekVersion } from "../../format/plugin/peek-version.ts";
import { formatSource, type RemoteSource } from "../../format/source.ts";
import { exactVersion } from "../../format/version.ts";
import type { History } from "../../sources/git/history.ts";
import type { GitObjects } from "../../sources/git/objects.ts";
import type { Wanted } from "./wanted.ts";

/** An entry as it stood at some commit. */
export interface Listed<Place = string | RemoteSource> {
  wanted: Wanted;
  node: JsonNode;
  place: Place;
}

export type Earlier<Place> = Listed<Place> & { commit: string };

/** Says what was listed at a commit. The answer can change only when one of `files` does. */
export interface Listing {
  files: string[];
  at(commit: string): Promise<Listed[]>;
}

export const VERSION_FILES = ["plugin.json", "package.json"];

/** Each pin is a fetch from someone else's server, made only to learn its version. */
const MOST_PINS = 20;
const VERSION_IN_TAG = /^(?:(.*?)(?:--|[@/_-]))?v?(\d+\.\d+\.\d+(?:[-+].*)?)$/i;

/**
 * Finds where each version that a plugin has no release for was declared: at its tag, else at its last commit.
 * For entries that pointed elsewhere it finds the former pins, whose versions are not known yet.
 */
export async function findEarlier(
  objects: GitObjects,
  { changes, tags }: History,
  listing: Listing,
): Promise<{ folders: Earlier<string>[]; pins: Earlier<RemoteSource>[] }> {
  const folders = new Map<string, Earlier<string>>();
  const pins = new Map<Wanted, Map<string, Earlier<RemoteSource>>>();

  /** The first find of a version stands. */
  async function consider(listed: Listed, commit: string, expected?: string): Promise<void> {
    const { wanted, node, place } = listed;
    if (typeof place !== "string") {
      const declared = exactVersion(node.get("version").text ?? "");
      const own = pins.get(wanted) ?? new Map<string, Earlier<RemoteSource>>();
      const mayBeNew = wanted.declaredVersion !== null && (declared === null || !wanted.seen.has(declared));
      if (mayBeNew && !expected && place.ref !== null && own.size < MOST_PINS && !own.has(formatSource(place)))
        pins.set(wanted, own.set(formatSource(place), { ...listed, place, commit }));
      return;
    }
    const version = await attempt(() => peekVersion(objects.treeAt(commit), place, wanted.format, node));
    if (typeof version !== "string" || wanted.seen.has(version) || version !== (expected ?? version)) return;
    const key = `${wanted.id} ${version}`;
    if (!folders.has(key)) folders.set(key, { ...listed, place, commit });
  }

  const versionTags = tags.flatMap(({ name, commit }) => {
    const [, prefix = "", version] = VERSION_IN_TAG.exec(name) ?? [];
    return version ? [{ commit, version, key: nameKey(prefix.split("/").at(-1) ?? "") }] : [];
  });
  // A tag that names the plugin counts before one for the whole repository.
  for (const { commit, version, key } of versionTags.toSorted((a, b) => b.key.length - a.key.length)) {
    const all = await listing.at(commit);
    const named = all.filter(({ wanted }) => wanted.keys.includes(key));
    const meant = named.length > 0 || !(/^(release|rel|version|)$/.test(key) || all.length === 1) ? named : all;
    await Promise.all(
      meant.filter(({ wanted }) => !wanted.seen.has(version)).map((each) => consider(each, commit, version)),
    );
  }

  const wordingOf = ({ node }: Listed): string =>
    JSON.stringify(["name", "source", "version"].map((key) => node.get(key).value));
  let listed = changes[0] ? await listing.at(changes[0].commit) : [];
  let byFolder = groupBy(listed, ({ place }) => place);
  for (const { before, paths } of changes) {
    const affected = new Set<Listed>();
    if (paths.some((path) => listing.files.includes(path))) {
      const after = new Set(listed.map(wordingOf));
      listed = await listing.at(before);
      byFolder = groupBy(listed, ({ place }) => place);
      for (const each of listed) if (!after.has(wordingOf(each))) affected.add(each);
    }
    for (const folder of paths.flatMap(foldersOf)) for (const each of byFolder.get(folder) ?? []) affected.add(each);
    await Promise.all(Array.from(affected, (each) => consider(each, before)));
  }
  return { folders: [...folders.values()], pins: [...pins.values()].flatMap((own) => [...own.values()]) };
}

/** The folders that a file may be the manifest of. */
function foldersOf(path: string): string[] {
  return [...MANIFEST_FILES, "package.json"]
    .filter((manifest) => `/${path}`.endsWith(`/${manifest}`))
    .map((manifest) => path.slice(0, -manifest.length).replace(/\/$/, ""));
}
