// Resolving turns a source into a pin, and fetching takes only pins.
import type { PlugportError } from "../format/errors.ts";
import type { GitSource } from "../format/source.ts";
import type { Tree } from "../format/tree/tree.ts";
import type { Retry } from "./retry.ts";

export interface Pin {
  /** A whole commit id, or an exact version. */
  id: string;
  /** Whether the source is meant to move: a branch, or a package's latest version. */
  follows: boolean;
  /** Null when nobody had to be asked. */
  credentialed: boolean | null;
}

export interface Want {
  id: string;
  folder: string;
}

export interface OpenTree extends Tree {
  close(): void;
}

/** What arrived for one pin. */
export interface Fetched {
  credentialed: boolean;
  openTree: () => Promise<OpenTree>;
}

/** One repository or package, for the length of one run. */
export interface Upstream {
  /** Asks the server at most once, however many refs are resolved, and not at all for one that is already exact. */
  resolve(ref: string | null): Promise<Pin>;
  /** Brings them all at once. The answer holds, by id, what arrived or why it did not. */
  fetch(wants: Want[]): Promise<Map<string, Fetched | PlugportError>>;
}

/** What the upstreams of one run share. */
export interface FetchContext {
  cacheFolder: string;
  signal: AbortSignal;
  retry: Retry;
  /** The .npmrc of the current folder can send any variable to any host. */
  skipsLocalNpmrc?: boolean;
  onProgress?: (done: number, total: number) => void;
  /** Throws if no content may be taken from this repository. */
  beforeFetch?: (source: GitSource) => Promise<void>;
}

/** What arrived for one id of a fetch. Throws the reason if nothing did. */
export function arrival(outcomes: Map<string, Fetched | PlugportError>, id: string): Fetched {
  const outcome = outcomes.get(id) ?? new Error(`${id} was not asked for`);
  if (outcome instanceof Error) throw outcome;
  return outcome;
}
