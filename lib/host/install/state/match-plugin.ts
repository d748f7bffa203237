import { PlugportError } from "../../../format/errors.ts";
import { nameKey, nameOf, splitId } from "../../../format/identity.ts";
import { didYouMean } from "../../../format/suggest.ts";
import { quote, shellWord } from "../../../format/text.ts";

export interface Named {
  id: string;
  version?: string;
  /** Its name, if that is not the end of its id. */
  title?: string;
}

/**
 * Those of the one id that is meant: by whole id, then whole name, then a prefix of either. The first two may end in the
 * installed version.
 */
export function matchPlugin<Item extends Named>(all: Item[], typed: string): Item[] {
  const key = nameKey(typed);
  const tests: ((id: string, name: string, isKey: (text: string) => boolean) => boolean)[] = [
    (id, name, isKey) => isKey(id) || isKey(`${name}@${splitId(id).marketplace}`),
    (_, name, isKey) => isKey(name),
    (id, name) => key !== "" && (id.startsWith(key) || name.startsWith(key)),
  ];
  for (const test of tests) {
    const matches = all.filter(({ id, version, title = nameOf(id) }) =>
      test(nameKey(id), nameKey(title), (text) => key === text || key === nameKey(`${text}@${version}`)),
    );
    const ids = [...new Set(matches.map(({ id }) => id))].toSorted();
    if (ids.length === 1) return matches;
    const message = `${quote(typed)} matches several installed plugins.`;
    if (ids.length > 1) throw new PlugportError("ambiguous-plugin", message, `Name one of them: ${ids.join(", ")}.`);
  }
  return [];
}

export function notInstalled(all: Named[], typed: string, where = ""): PlugportError {
  const key = nameKey(typed);
  const names = all.map(({ id }) => nameKey(key.includes("/") ? id : nameOf(id)));
  const otherwise = /@v?\d+\.\d/.test(key)
    ? `To move to that version, run \`plugport install ${shellWord(typed)}\`.`
    : "See `plugport list --all`.";
  return new PlugportError(
    "not-installed",
    `${quote(typed)} is not installed${where}.`,
    didYouMean(key, names, otherwise),
  );
}
