// What registries have told this user of releases. It is kept in their home, where no project can write.
import { join } from "node:path";
import { withDefaultHost } from "../../../format/defaults.ts";
import { nameKey } from "../../../format/identity.ts";
import type { JsonNode } from "../../../format/json/json-node.ts";
import { TRUST_LEVELS, type Standing, type Trust } from "../../../format/model.ts";
import { readJson } from "../disk.ts";
import { withLock } from "../state/claims.ts";
import { commitFiles, finishCommit, type Replacement } from "../state/commit.ts";
import { isSame } from "../state/is-same.ts";
import type { Subject } from "./rules.ts";

export interface Standings {
  revocationOf(subject: Subject): { reason: string | null; lastGood?: string } | null;
  trustOf(subject: Subject): Trust | null;
}

/** Two files, so that a start with no policy reads only the short one. */
export function standingFiles(home: string): Record<"revoked" | "trust", string> {
  return { revoked: join(home, "revoked.json"), trust: join(home, "trust-levels.json") };
}

export function registryKey(address: string): string {
  const url = URL.parse(address.trim());
  return url ? withDefaultHost(url.origin + url.pathname.replace(/\/+$/, "")).toLowerCase() : address;
}

export function readStandings(home: string): Standings {
  const files = standingFiles(home);
  const revoked = readJson(files.revoked);
  let trusts: JsonNode | undefined;
  return {
    revocationOf({ id, renamedFrom = [], registry = "", digest }) {
      const [, found] =
        [id, ...renamedFrom]
          .flatMap((each) => revoked.get(`${nameKey(each)} ${digest}`).entries())
          .find(([sayer, word]) => word.get("binding").value === true || sayer === registryKey(registry)) ?? [];
      return found ? { reason: found.get("reason").text, lastGood: found.get("lastGood").text ?? undefined } : null;
    },
    trustOf({ id, registry = "", release }) {
      const level = (trusts ??= readJson(files.trust))
        .get(`${nameKey(id)} ${release}`)
        .get(registryKey(registry)).value;
      return TRUST_LEVELS.find((each) => each === level) ?? null;
    },
  };
}

/**
 * Only the registry that revoked a release can take that back. If a trusted project named it, its word is `binding`:
 * it holds even once a lockfile names another registry for the same files.
 */
export async function keepStandings(
  home: string,
  registry: string,
  standings: Standing[],
  binding: boolean,
): Promise<void> {
  const files = standingFiles(home);
  const sayer = registryKey(registry);
  const changes = (): Replacement[] => [
    ...withWords(
      files.trust,
      sayer,
      standings.map(({ id, release, trust }) => [`${nameKey(id)} ${release}`, () => trust ?? undefined]),
    ),
    ...withWords(
      files.revoked,
      sayer,
      standings
        .filter(({ status }) => status !== "unknown")
        .map(({ id, digest, status, reason, lastGood }) => [
          `${nameKey(id)} ${digest}`,
          (last) =>
            status === "revoked"
              ? { reason, lastGood, binding: binding || last.get("binding").value === true }
              : undefined,
        ]),
    ),
  ];
  if (changes().length === 0) return;
  await withLock(home, () => {
    finishCommit(home);
    commitFiles(home, changes());
  });
}

/** The file with one registry's words replaced, or nothing if they are what it holds. Undefined takes a word away. */
function withWords(
  path: string,
  sayer: string,
  words: [key: string, word: (last: JsonNode) => unknown][],
): Replacement[] {
  const file = readJson(path);
  const changed = words
    .map(([key, word]) => ({ key, word: word(file.get(key).get(sayer)) }))
    .filter(({ key, word }) => !isSame(file.get(key).get(sayer).value, word));
  if (changed.length === 0) return [];
  const all = new Map(file.entries().map(([key, { value }]) => [key, value]));
  for (const { key, word } of changed) {
    const others = file
      .get(key)
      .entries()
      .flatMap(([other, { value }]) => (other === sayer ? [] : [[other, value]]));
    const kept = word === undefined ? others : [...others, [sayer, word]];
    all.set(key, kept.length > 0 ? Object.fromEntries(kept) : undefined);
  }
  return [{ path, text: JSON.stringify(Object.fromEntries(all)), isPrivate: true }];
}
