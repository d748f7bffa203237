import type { Database } from "../../db/database.ts";

export interface Registry {
  db: Database;
  /** The bundled marketplace. */
  builtinFolder: string;
  /** Fetched repositories. It may be deleted at any time between runs. */
  cacheFolder: string;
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
