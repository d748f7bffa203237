// The vocabulary that the registry, its API and the host share. Plain data only.

export const FORMATS = ["claude", "kodine", "superqode", "downcity"] as const;
export type Format = (typeof FORMATS)[number];

/** Lowest first. */
export const TRUST_LEVELS = ["community", "verified", "official"] as const;
export type Trust = (typeof TRUST_LEVELS)[number];

export const RELEASE_STATUSES = ["active", "yanked", "revoked"] as const;
export type ReleaseStatus = (typeof RELEASE_STATUSES)[number];

/** In the order they are shown: what runs unasked comes first. */
export const CAPABILITY_KINDS = [
  "unreadable",
  "hook",
  "mcp",
  "lsp",
  "monitor",
  "module",
  "inline-shell",
  "permission",
  "tool-grant",
  "package",
  "bin",
  "script",
] as const;
export type CapabilityKind = (typeof CAPABILITY_KINDS)[number];

export type JsonObject = Record<string, unknown>;

export interface Capability {
  kind: CapabilityKind;
  /** The literal command, address or rule. */
  detail: string;
  /** Where it is declared: a path in the plugin, or `marketplace.json` for the plugin's entry. */
  file: string;
  /** A hook's event and matcher, or a server's name. */
  label?: string;
}

export interface Diagnostic {
  severity: "error" | "warning";
  code: string;
  message: string;
  hint: string;
  file?: string;
  line?: number;
  column?: number;
}

export interface PromptSummary {
  name: string;
  description: string;
  file: string;
}

export interface Components {
  skills: PromptSummary[];
  commands: PromptSummary[];
  agents: PromptSummary[];
  outputStyles: PromptSummary[];
  hooks: { event: string; matcher: string | null; type: string; file: string }[];
  mcpServers: { name: string; file: string }[];
  lspServers: { name: string; file: string }[];
}

export interface Dependency {
  name: string;
  /** Null means the dependant's own marketplace. */
  marketplace: string | null;
  range: string | null;
}

/** What a listing says about a plugin. None of it is part of a release's hash. */
export interface Listing {
  description: string;
  author: string | null;
  license: string | null;
  homepage: string | null;
  category: string | null;
  keywords: string[];
}

/** The four values that a release's hash covers. */
export interface ReleaseIdentity {
  digest: string;
  declaredVersion: string | null;
  format: Format;
  entry: JsonObject;
}

/** One exact release, with all that is needed to check files against it. */
export interface PinnedRelease extends ReleaseIdentity {
  version: string;
  release: string;
  /** The upstream, pinned to a commit. Null when it is a path on the registry's machine. */
  source: string | null;
  dependencies: Dependency[];
  capabilities: Capability[];
}

export interface InstallSpec extends PinnedRelease {
  id: string;
  archive: string;
  trust: Trust;
  status: ReleaseStatus;
}
