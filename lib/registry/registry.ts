import type { Database } from "../../db/database.ts";
import type { SourcePolicy } from "../sources/policy/source-policy.ts";

export interface Registry {
  db: Database;
  /** The bundled marketplace. */
  builtinFolder: string;
  /** Fetched repositories. It may be deleted at any time between runs. */
  cacheFolder: string;
  /** What any marketplace's entries may reach. */
  sourcePolicy: SourcePolicy;
  /** How often each marketplace is asked for news. 0 is never. */
  pollSeconds: number;
  /** Wakes a worker, which would otherwise find the job at its next look. */
  onJobQueued(): void;
}

export interface Viewer {
  role: "anonymous" | "operator";
}

/** Who is asking which registry. Every read and every change takes one. */
export interface Context {
  registry: Registry;
  viewer: Viewer;
}
