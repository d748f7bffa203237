// Whoever registers a freed GitHub name gets all that points to it, so each name is bound to its numeric ids at first
// sight. This cannot help where the API is absent, or if the name had changed hands before.
import { eq } from "drizzle-orm";
import { LRUCache } from "lru-cache";
import type { Connection } from "../../../db/database.ts";
import { repositories } from "../../../db/schema.ts";
import { attempt } from "../../format/attempt.ts";
import { isPlugportError, PlugportError } from "../../format/errors.ts";
import type { Source } from "../../format/source.ts";
import { lookAtRepository, repositoryKey } from "../../sources/github/repositories.ts";
import { ITSELF } from "../access.ts";
import { audit } from "../oversight/audit-log.ts";
import type { Registry } from "../registry.ts";
import { gitHubOf } from "./github-of.ts";

export type Binding = Omit<typeof repositories.$inferSelect, "marketplaceId">;

/** One marketplace's repositories, for the length of one job. */
export interface RepositoryWatch {
  /** Asks now, if it is urgent or there are calls to spare. It fails for nothing. */
  look: (source: Source, isUrgent?: boolean) => Promise<Binding | undefined>;
  /** Asks about a few that have not been asked about for hours, if there are calls to spare. */
  refresh: (sources: Source[]) => Promise<void>;
  bindingOf: (source: Source) => Binding | undefined;
  /** Throws if nothing may be fetched from there. */
  beforeFetch: (source: Source) => Promise<void>;
  /** Binds the name that GitHub now gives too. */
  rename: (binding: Binding) => void;
  hasNews: () => boolean;
  /** `isOther` when the bindings were read from another marketplace of the same repository. */
  save: (transaction: Connection, marketplace: { id: number; name: string }, isOther?: boolean) => Promise<void>;
}

const STALE_MS = 6 * 60 * 60 * 1000;
const REFRESHED_AT_ONCE = 25;

/** What the API does not show, which every poll would otherwise ask about again. */
const hidden = new LRUCache<string, true>({ max: 10_000, ttl: STALE_MS });

export function hasChangedHands({ repositoryId, ownerId, seen }: Binding): boolean {
  return seen.id !== repositoryId || seen.ownerId !== ownerId;
}

export function frozen({ key, repositoryId, seen }: Binding): PlugportError {
  const how = seen.id === repositoryId ? `has passed to another owner, as ${seen.name}` : "is now another repository";
  return new PlugportError(
    "repository-changed",
    `${key} ${how}, so nothing new is taken from it.`,
    "If that is as it should be, accept it on the marketplace's dashboard. For a marketplace's own repository, only the operator can.",
  );
}

/** `trustedSince` is the time from which an earlier answer will do. */
export async function watchRepositories(
  registry: Registry,
  { id, restricted }: { id: number | undefined; restricted: boolean },
  trustedSince: number,
): Promise<RepositoryWatch> {
  const client = gitHubOf(registry);
  const rows = id ? await registry.db.read.select().from(repositories).where(eq(repositories.marketplaceId, id)) : [];
  const stored = new Map(rows.map(({ marketplaceId: _id, ...binding }) => [binding.key, binding]));
  const bindings = new Map(stored);
  const news = (): Binding[] => [...bindings.values()].filter((binding) => binding !== stored.get(binding.key));
  const keyOf = (source: Source): string | null => repositoryKey(registry.github, source);

  async function ask(key: string): Promise<PlugportError | undefined> {
    const bound = bindings.get(key);
    if (bound && (bound !== stored.get(key) || bound.checkedAt > trustedSince)) return;
    const answer = await attempt(() => lookAtRepository(client, key, { etag: bound?.etag }));
    if (isPlugportError(answer)) return answer;
    const checkedAt = Date.now();
    // The registry's token may see private repositories, of which a publisher must learn nothing.
    if (answer === "unchanged" || answer === null || (answer.isPrivate && restricted)) {
      if (bound) bindings.set(key, { ...bound, checkedAt });
      else hidden.set(`${registry.github.apiUrl} ${key}`, true);
      return;
    }
    const { facts: seen, etag } = answer;
    bindings.set(key, { key, repositoryId: seen.id, ownerId: seen.ownerId, ...bound, seen, etag, checkedAt });
  }

  return {
    bindingOf: (source) => bindings.get(keyOf(source) ?? ""),
    hasNews: () => news().length > 0,
    rename(binding) {
      const key = binding.seen.name.toLowerCase();
      bindings.set(key, { ...binding, key });
    },
    async look(source, isUrgent) {
      const key = keyOf(source);
      if (key && (isUrgent || client.hasSpareCalls())) await ask(key);
      return bindings.get(key ?? "");
    },
    async refresh(sources) {
      const stale = [...new Set(sources.flatMap((source) => keyOf(source) ?? []))].filter(
        (key) =>
          Date.now() - (bindings.get(key)?.checkedAt ?? 0) > STALE_MS &&
          !hidden.has(`${registry.github.apiUrl} ${key}`),
      );
      for (const key of stale.slice(0, REFRESHED_AT_ONCE)) if (!client.hasSpareCalls() || (await ask(key))) return;
    },
    async beforeFetch(source) {
      const key = keyOf(source);
      if (!key || (!bindings.has(key) && !client.hasSpareCalls())) return;
      const fault = await ask(key);
      const bound = bindings.get(key);
      if (bound && hasChangedHands(bound)) throw frozen(bound);
      // Anyone can use up a rate limit, and tokens expire. Neither may switch the check off.
      if (bound && fault && fault.code !== "github-absent") throw fault;
    },
    async save(transaction, marketplace, isOther) {
      for (const binding of isOther ? bindings.values() : news()) {
        const { key, seen, etag, checkedAt } = binding;
        await transaction
          .insert(repositories)
          .values({ ...binding, marketplaceId: marketplace.id })
          .onConflictDoUpdate({
            target: [repositories.marketplaceId, repositories.key],
            set: { seen, etag, checkedAt },
          });
        const before = stored.get(key);
        if (hasChangedHands(binding) && !(before && hasChangedHands(before)))
          await audit(transaction, ITSELF, "marketplace.freeze", marketplace.name, frozen(binding).message);
        stored.set(key, binding);
      }
    },
  };
}
