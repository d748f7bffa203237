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
  /** Its source may be fetched with credentials, so the rest of this is for the operator alone. */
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
}

export interface Marketplace {
  name: string;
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
}

export interface PluginSummary extends Listing {
  id: string;
  marketplace: string;
  name: string;
  version: string;
  trust: Trust;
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
