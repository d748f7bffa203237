import type { Diagnostic } from "../../../format/model.ts";
import type { Guarded } from "../../../format/plugin/guarded.ts";
import type { Scope } from "../../types.ts";

/** A plugin in one of the places where Kodine or SuperQode keep theirs. Nothing but the project's trust gates it. */
export interface Discovered {
  id: string;
  /** SuperQode's display name. */
  title?: string;
  format: "kodine" | "superqode";
  /** `tools` is a Kodine file of standalone tools, and `manifest` is a SuperQode manifest with no folder of its own. */
  kind: "file" | "tools" | "folder" | "manifest" | "npm";
  /** A path, or for npm the version as it is written. */
  place: string;
  scope: Scope;
  /** The folder or the configuration file that names it. */
  foundIn: string;
  enabled: boolean;
  options?: unknown;
}

export interface Survey {
  plugins: Discovered[];
  /** `guarded` is for a file that cannot be read, and may have named guards. */
  problems: { fault: Diagnostic; scope: Scope; guarded: Guarded[] }[];
  /** The paths whose change could change the survey. */
  watched: string[];
}
