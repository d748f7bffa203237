// What a registry says about its marketplaces, index runs and searches.
import type { CapabilityKind, Diagnostic, Listing, Trust } from "./model.ts";

export const ENTRY_STATUSES = ["ok", "invalid", "unsupported", "remote"] as const;
export type EntryStatus = (typeof ENTRY_STATUSES)[number];

export const ENTRY_CHANGES = ["added", "updated", "unchanged", "kept"] as const;

export interface EntryReport {
  name: string;
  status: EntryStatus;
  /** The plugin's current version after the run. */
  version: string | null;
  /** `kept` means that the entry gave no release, so the earlier one stays current. */
  change: (typeof ENTRY_CHANGES)[number] | null;
  diagnostics: Diagnostic[];
  /** Its source may be fetched with credentials, so the rest of this is for those who may see private releases. */
  private?: boolean;
}

/** Where an entry points, when that is outside its marketplace's repository. */
export interface EntryUpstream {
  /** As the entry gives it. */
  source: string;
  /** False for a branch, or a package's latest version. */
  pinned: boolean;
}

export interface IndexReport {
  marketplace: string;
  commit: string | null;
  /** Fetching took credentials, so anonymous visitors see none of it. */
  private: boolean;
  plugins: EntryReport[];
  delisted: string[];
  renamed: { from: string; to: string }[];
  diagnostics: Diagnostic[];
  /** Nothing was stored or listed. */
  dryRun?: boolean;
}

export interface Failure {
  code: string;
  message: string;
  hint: string;
}

export const STEPS = ["fetching", "reading", "following", "publishing"] as const;

export interface Progress {
  step: (typeof STEPS)[number];
  done: number;
  total: number;
}

export const JOB_STATUSES = ["queued", "running", "succeeded", "failed"] as const;

export interface Job {
  id: number;
  source: string;
  status: (typeof JOB_STATUSES)[number];
  progress: Progress | null;
  report: IndexReport | null;
  error: Failure | null;
  /** Only for a job that looks for marketplaces. */
  discovery?: Discovery;
}

export interface Discovery {
  listed: number;
  /** Found, and waiting to be indexed. */
  pending: number;
  failed: number;
  /** Found, and passed over, since the registry has or had them. */
  known: number;
  /** Results that GitHub counted and would not give. */
  unreachable: number;
  /** Set while it waits for a rate limit to pass. */
  resumesAt: string | null;
}

/** One page of a listing or a search that is still to be read. */
export type DiscoveryStep =
  | { owner: string; isUser?: boolean; page: number }
  | { repository: string }
  | { file: string; words: string; sizes: [number, number]; page: number };

export const AUDIENCES = ["operators", "members", "everyone"] as const;
export type Audience = (typeof AUDIENCES)[number];

export const PROOFS = ["github", "code"] as const;

export interface RepositoryFacts {
  id: number;
  ownerId: number;
  /** `owner/name`, after any rename. */
  name: string;
  stars: number;
  license: string | null;
  archived: boolean;
}

export interface Marketplace {
  name: string;
  /** It lists other marketplaces' releases, and each keeps its own trust. */
  collection: boolean;
  description: string;
  owner: string | null;
  /** Null when it is a path on the registry's machine and the viewer is not the operator. */
  source: string | null;
  trust: Trust;
  claimedTrust: Trust | null;
  private: boolean;
  commit: string | null;
  pluginCount: number;
  lastAttemptAt: string;
  lastSuccessAt: string;
  error: string | null;
  /** How its publisher proved control of the repository. */
  proof: (typeof PROOFS)[number] | null;
  /** Its repository's address has passed to someone else, so nothing new is taken from there. */
  frozen: boolean;
  repository: RepositoryFacts | null;
}

export interface PluginSummary extends Listing {
  id: string;
  marketplace: string;
  name: string;
  /** In a search within a collection, the id of the plugin that it stands for. */
  origin?: string;
  version: string;
  trust: Trust;
  /** Whose repository or package its files come from, if not its marketplace's owner's. */
  foreignOwner: string | null;
  deprecated: string | null;
  /** How many capabilities of each kind the current release has. */
  runs: Partial<Record<CapabilityKind, number>>;
}

export interface Facet {
  value: string;
  count: number;
}

export interface SearchResult {
  plugins: PluginSummary[];
  total: number;
  facets: { trust: Facet[]; marketplace: Facet[]; category: Facet[] };
  /** The path and query of the next page. */
  next: string | null;
}
