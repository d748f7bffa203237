// The files that the host keeps. Their schemas are in public/schemas.
import type { PinnedRelease } from "./model.ts";

export interface WantedPlugin {
  registry: string;
  /** Present when the user asked for this version by number. */
  version?: string;
  enabled?: boolean;
}

/** plugport.json */
export interface ProjectFile {
  plugins?: Record<string, WantedPlugin>;
}

export interface LockedPlugin extends PinnedRelease {
  registry: string;
}

/** plugport.lock */
export interface Lockfile {
  lockfileVersion: 1;
  plugins: Record<string, LockedPlugin>;
}

/** trust.json, in the user's Plugport home. A project is trusted when its real path is a key. */
export interface TrustFile {
  trustVersion: 1;
  projects: Record<string, { approved: Record<string, string> }>;
}
