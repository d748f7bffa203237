// What a registry says about a collection, beyond what it says of any marketplace.
import type { Capability, FileChange, ReleaseStatus, Trust } from "./model.ts";

export const DEFAULT_WAIT_HOURS = 24;
export const LONGEST_WAIT_HOURS = 365 * 24;

export const WAITING_STATES = ["age", "review", "conflict", "rejected", "pinned"] as const;
export type WaitingState = (typeof WAITING_STATES)[number];
/** The others follow from the pin and the rejections, and are not stored. */
export type JudgedState = Exclude<WaitingState, "rejected" | "pinned">;

export interface CollectionEntry {
  name: string;
  /** The id of the plugin that it stands for. */
  origin: string;
  version: string;
  trust: Trust;
  status: ReleaseStatus;
  /** Why its origin was delisted here, which delists the entry too. */
  delisted: string | null;
  pinned: boolean;
  /** It is there only because another entry needs it. */
  dependency: boolean;
  neededBy: string[];
  /** What a rollback would return to. */
  previous: string | null;
  /** Its origin's current release, while it has not taken that. `until` is when that is old enough. */
  waiting: { version: string; state: WaitingState; until: string | null } | null;
}

export interface Collection {
  name: string;
  description: string;
  waitHours: number;
  entries: CollectionEntry[];
  /** Only for a curator: their email addresses, and the entries whose origins are removed or out of sight. */
  curation: { curators: string[]; unserved: string[] } | null;
}

export interface EntryMove {
  name: string;
  origin: string;
  /** Null for an entry that is new. */
  from: string | null;
  /** Null for one that leaves. */
  to: string | null;
}

export interface ReviewedMove extends EntryMove {
  changesWhatRuns: boolean;
  wasRejected: boolean;
  /** When the registry first saw the new release listed. */
  seenAt: string | null;
  /** False if there is no earlier release, or its files are not served. All of the new one is then shown as added. */
  isCompared: boolean;
  capabilities: { added: Capability[]; removed: Capability[] };
  files: FileChange[];
}

/** All that taking an entry's new release would change. The entry's own move is the first. */
export interface Review {
  version: string;
  /** The other releases that would come in, as `name@version`. An approval must repeat them. */
  along: string[];
  moves: ReviewedMove[];
}
