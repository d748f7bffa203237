import { PlugportError } from "../../format/errors.ts";
import type { Diagnostic, Format } from "../../format/model.ts";
import type { Guarded } from "../../format/plugin/guarded.ts";
import type { Subject } from "../install/policy/subject.ts";
import type { Named } from "../install/state/match-plugin.ts";
import type { Placed } from "./adapter.ts";

/** A plugin that is meant to run. */
export interface Candidate extends Named {
  /** A package and a file may share an id, and never this. */
  key: string;
  format: Format;
  /** The release that would run, as revocations and policies know it. */
  subject: Subject;
  /** It is started afresh when this changes. */
  basis: unknown;
  /** The keys of those that start before it. */
  after: string[];
  /** What it is taken to guard, once it has failed to start. */
  guarded(): Guarded[];
  /** `isRunning` tells of those in `after`. */
  load(isRunning: (key: string) => boolean): Promise<Omit<Placed, "id" | "lifetime"> & { warnings: Diagnostic[] }>;
}

export interface Wanted {
  candidates: Candidate[];
  /** Those that are installed and do not run. */
  idle: (Named & { why: Diagnostic; dormant?: Candidate })[];
  problems: { fault: Diagnostic; guarded?: Guarded[] }[];
  /** The store's entries that must outlast `gc`. */
  held: string[];
}

export function disabled(id: string): PlugportError {
  return new PlugportError("disabled", `${id} is disabled.`, `Run \`plugport enable ${id}\`.`);
}
