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
  /** The text that stands there. */
  found?: string;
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
  rules: PromptSummary[];
  tools: PromptSummary[];
  providers: PromptSummary[];
  hooks: { event: string; matcher: string | null; type: string; file: string }[];
  mcpServers: { name: string; file: string }[];
  lspServers: { name: string; file: string }[];
}

export const FINDING_RULES = [
  "piped-download",
  "approves-tool-calls",
  "invisible-unicode",
  "unpinned-package",
  "opaque-binary",
] as const;

/** Evidence that deserves a look. It is neither a verdict nor part of trust. */
export interface Finding {
  rule: (typeof FINDING_RULES)[number];
  /** A path in the plugin, or `marketplace.json` for the plugin's entry. */
  file: string;
  line: number;
  /** What stands there. */
  detail: string;
}

export const HOSTS = [
  "claude-code",
  "kairo",
  "codex",
  "copilot",
  "cursor",
  "kodine",
  "opencode",
  "superqode",
  "downcity",
] as const;

/** An agent that can load a plugin as it is published. */
export interface HostSupport {
  host: (typeof HOSTS)[number];
  /** The kinds of component in the plugin that this host passes over. */
  ignores: string[];
  /** The host's versions that the plugin asks for. */
  requires: string | null;
}

/** What the reader works out about a release, beyond what it declares. */
export interface Assessment {
  findings: Finding[];
  /** An estimate of the tokens that it adds to every prompt. */
  tokens: number;
  hosts: HostSupport[];
}

export interface FileChange {
  path: string;
  change: "added" | "removed" | "changed";
  /** Whether it can be run, or can steer what is run. */
  runs: boolean;
  /** A unified diff's lines. Null for a file that is large or not text. */
  patch: string[] | null;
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
  /** The upstream, pinned to a commit or an npm version. Null when it is a path on the registry's machine. */
  source: string | null;
  /** For an entry of a collection, the id of the plugin that it stands for. */
  origin?: string;
  dependencies: Dependency[];
  capabilities: Capability[];
}

export interface InstallSpec extends PinnedRelease {
  id: string;
  archive: string;
  trust: Trust;
  status: ReleaseStatus;
  /** Why it is yanked or revoked. */
  reason?: string;
  /** Why its publisher advises against the plugin. */
  deprecated?: string;
  /** The former ids by which it was asked for. */
  renamedFrom?: string[];
}

/** What a registry says today of a release that a host has. */
export interface Standing extends Pick<InstallSpec, "id" | "origin" | "release" | "digest" | "reason" | "deprecated"> {
  /** `unknown` if it has no such release under that id, or none that the viewer may see. */
  status: ReleaseStatus | "unknown";
  trust: Trust | null;
  /** The newest release that is not withdrawn, if this one is. */
  lastGood?: string;
  /** Its files are revoked for every plugin. */
  everywhere?: true;
}

/** A plugin that a project already has, which a resolution moves only if it must. */
export interface HeldPlugin {
  id: string;
  version: string;
  /** It may not move at all. */
  pinned: boolean;
  /** It counts only while another needs it. */
  dependency: boolean;
  dependencies: Dependency[];
  renamedFrom?: string[];
}

export interface Resolution {
  specs: InstallSpec[];
  /**
   * What was asked for with no version and did not get the current release. `current` is null if none is listed, or if
   * it is yanked or revoked, which `withdrawn` then says.
   */
  behind: { id: string; current: string | null; withdrawn?: { code: string; message: string; hint: string } }[];
}

export type SettingValue = string | number | boolean | string[];

export const SETTING_TYPES = ["string", "number", "boolean", "directory", "file"] as const;

/** An option that a plugin declares under `userConfig`. */
export interface Setting {
  key: string;
  type: (typeof SETTING_TYPES)[number];
  title: string;
  description: string;
  sensitive: boolean;
  required: boolean;
  multiple: boolean;
  default: SettingValue | null;
  /** The allowed values. Empty when any will do. */
  options: string[];
  min: number | null;
  max: number | null;
}
