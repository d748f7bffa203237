// What registries have told this user of releases. It is kept in their home, where no project can write. Each file goes
// by hashes, which a lockfile cannot change, and then by "registry id", which it can.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { withDefaultHost } from "../../../format/defaults.ts";
import { nameKey } from "../../../format/identity.ts";
import { isObject, JsonNode } from "../../../format/json/json-node.ts";
import { TRUST_LEVELS, type Standing, type Trust } from "../../../format/model.ts";
import { readJson } from "../disk.ts";
import { withLock } from "../state/claims.ts";
import { commitFiles, finishCommit, type Replacement } from "../state/commit.ts";
import { isSame } from "../state/is-same.ts";
import type { Subject } from "./subject.ts";

export interface Standings {
  /** Whether the file of revocations was damaged, and nobody has confirmed this release since. */
  mayHaveLost(subject: Subject): boolean;
  revocationOf(subject: Subject): { reason: string | null; lastGood?: string } | null;
  /** Null unless its own registry has confirmed this release under this id. */
  trustOf(subject: Subject): Trust | null;
  /** The plugin that its registry says it stands for, if it is an entry of a collection. */
  originOf(subject: Subject): string | null;
  /** The ids under which any registry has. */
  idsOf(subject: Subject): string[];
}

type Word = [key: string, sayer: string, word: (last: JsonNode) => unknown];

const REBUILT = "rebuilt";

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
  const wordsOn = (key: string): JsonNode => (trusts ??= readJson(files.trust)).get(key);
  const confirmationsOf = (subject: Subject): JsonNode => wordsOn(trustKey(subject));
  function trustOf(subject: Subject): Trust | null {
    const { value } = confirmationsOf(subject).get(sayerOf(subject.registry ?? "", subject.id));
    return TRUST_LEVELS.find((level) => level === value) ?? null;
  }
  return {
    mayHaveLost: (subject) => isDamaged(revoked) || (revoked.get(REBUILT).exists && trustOf(subject) === null),
    trustOf,
    originOf: (subject) => wordsOn(originKey(subject)).get(sayerOf(subject.registry ?? "", subject.id)).text,
    idsOf: (subject) =>
      confirmationsOf(subject)
        .entries()
        .map(([sayer]) => sayer.split(" ")[1] ?? ""),
    revocationOf(subject) {
      for (const [sayer, word] of revoked.get(subject.digest ?? "").entries()) {
        const [registry, id] = sayer.split(" ");
        if (word.get("binding").value !== true && registry !== registryKey(subject.registry ?? "")) continue;
        const isOwn = [subject.id, subject.origin ?? "", ...(subject.renamedFrom ?? [])].some(
          (each) => nameKey(each) === id,
        );
        // Another plugin may have the same files, but only a registry can say that it is another.
        if (isOwn || word.get("everywhere").value === true || trustOf(subject) === null)
          return { reason: word.get("reason").text, lastGood: (isOwn && word.get("lastGood").text) || undefined };
      }
      return null;
    },
  };
}

/**
 * Only the registry that revoked a release can take that back. If a trusted project named it, its word is `binding`:
 * it holds even once a lockfile names another source for the same files.
 */
export async function keepStandings(
  home: string,
  registry: string,
  standings: Standing[],
  binding: boolean,
): Promise<void> {
  const files = standingFiles(home);
  const levels = standings.flatMap((each): Word[] => [
    [trustKey(each), sayerOf(registry, each.id), () => each.trust ?? undefined],
    [originKey(each), sayerOf(registry, each.id), (last) => each.origin ?? last.value],
  ]);
  const revocations = standings
    .filter(({ status }) => status !== "unknown")
    .map(({ id, digest, status, reason, lastGood, everywhere }): Word => [
      digest,
      sayerOf(registry, id),
      (last) =>
        status === "revoked"
          ? { reason, lastGood, everywhere, binding: binding || last.get("binding").value === true }
          : undefined,
    ]);
  function changes(): Replacement[] {
    const revoked = readJson(files.revoked);
    if (!isDamaged(revoked)) return [...withWords(readJson(files.trust), levels), ...withWords(revoked, revocations)];
    // Other projects' revocations were in it too, so each release must be asked about again.
    const mark: Word = [REBUILT, "at", () => new Date().toISOString()];
    return [...withWords(JsonNode.of(null, files.trust), levels), ...withWords(revoked, [...revocations, mark])];
  }
  if (changes().length === 0) return;
  await withLock(home, () => {
    finishCommit(home);
    commitFiles(home, changes());
  });
}

/** The file with these words in it, or nothing if they are what it holds. Undefined takes a word away. */
function withWords(file: JsonNode, words: Word[]): Replacement[] {
  const changed = words
    .map(([key, sayer, wordOf]) => ({ key, sayer, word: wordOf(file.get(key).get(sayer)) }))
    .filter(({ key, sayer, word }) => !isSame(file.get(key).get(sayer).value, word));
  if (changed.length === 0 && !isDamaged(file)) return [];
  const all = new Map(file.entries().map(([key, { value }]) => [key, isObject(value) ? value : {}]));
  for (const { key, sayer, word } of changed) all.set(key, { ...all.get(key), [sayer]: word });
  const kept = [...all].filter(([, said]) => !isSame(said, {}));
  return [{ path: file.file, text: JSON.stringify(Object.fromEntries(kept)), isPrivate: true }];
}

function isDamaged({ value, file }: JsonNode): boolean {
  return !isObject(value) && existsSync(file);
}

function trustKey({ release, digest }: Pick<Subject, "release" | "digest">): string {
  return `${release} ${digest}`;
}

function originKey({ release }: Pick<Subject, "release">): string {
  return `origin ${release}`;
}

function sayerOf(registry: string, id: string): string {
  return `${registryKey(registry)} ${nameKey(id)}`;
}
