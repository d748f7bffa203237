// The public types of the installer. They refer to nothing outside this package, Node's types included.
import type {
  Capability,
  Components,
  Diagnostic,
  FileChange,
  Format,
  Setting,
  SettingValue,
  Trust,
} from "../format/model.ts";
import type { Runtime, RuntimeOptions } from "./runtime/types.ts";

export type Scope = "project" | "user";

export interface HostOptions {
  /** The folder that holds `plugport.json`. By default, the nearest that does, from the current one upwards. */
  project?: string;
  /** The user's store and settings. By default PLUGPORT_HOME, else `~/.plugport`. */
  home?: string;
  /** By default PLUGPORT_REGISTRY, else the user's own running `plugport serve`. */
  registry?: string;
  /** Sent to that registry, and to no other. */
  token?: string;
  /** Further kinds of direct source. */
  sources?: SourceKind[];
  /** Shows the user what would run differently, and gives the answer. Without it, such changes are refused. */
  confirm?: (changes: Change[]) => boolean | Promise<boolean>;
  /** Asks for a setting that an enabled plugin needs. `fault` says what was wrong with the last answer; null skips it. */
  askSetting?: (id: string, setting: Setting, fault: string | null) => string | null | Promise<string | null>;
  /** Ends the git and npm processes that a method has started. */
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
  onWarning?: (warning: Diagnostic) => void;
}

export interface SourceKind {
  /** Such as `bucket:`. It takes every spec that starts so. */
  prefix: string;
  /** Gives a source of the same kind that names one content for ever. It is written to the lockfile. */
  resolve(source: string): string | Promise<string>;
  fetch(pinned: string): SourceFile[] | Promise<SourceFile[]>;
}

export interface SourceFile {
  path: string;
  content: string | Uint8Array;
  executable?: boolean;
}

export interface Progress {
  step: "resolving" | "fetching" | "packages";
  /** A registry, a plugin's id or a source. */
  subject: string;
  done: number;
  total: number;
}

export interface InstalledPlugin {
  id: string;
  name: string;
  version: string;
  release: string;
  digest: string;
  format: Format;
  scope: Scope;
  /** Null for a direct source. */
  registry: string | null;
  /** For an entry of a collection, the id of the plugin that it stands for. */
  origin?: string;
  source: string | null;
  /** Linked to a folder, whose files may change at any time. */
  unpinned: boolean;
  /** Installed only because another plugin needs it. */
  dependency: boolean;
  /** What the project wants. It runs only if it is also approved. */
  enabled: boolean;
  /** Whether this user has agreed to this release running here. */
  approved: boolean;
  /** The version that this user last agreed to, which runs until they agree to another. */
  approvedVersion: string | null;
  /** False when the lockfile names it, but its files are not on this machine. */
  present: boolean;
  /** The project has a plugin of the same id, which counts instead. */
  overridden: boolean;
  /** Its registry no longer listed it when last asked. */
  unlisted: boolean;
  /** From `list` and `show`: why it will not be loaded, if it is revoked or against a policy. */
  refused?: Diagnostic;
  /** It does not run until these have values. */
  missingSettings: string[];
  /** The values in `plugport.json`, which an approval covers too. */
  sharedSettings: Record<string, SettingValue>;
  /** As `kind:name`, or `kind:*` for all of a kind that are not switched on by name. */
  switchedOff: string[];
  path: string;
  capabilities: Capability[];
  /** For a plugin of Kodine's or SuperQode's own places: the folder or the kodine.json that it was found in. */
  foundIn: string | null;
  /** The npm packages that are locked for it, as `name@version`. */
  packages: string[];
}

export interface SettingState extends Setting {
  /** Null when it has none, and always for a secret. */
  value: SettingValue | null;
  from: "environment" | "secrets" | "file" | "default" | null;
  variable: string;
  /** What to give instead, if the value is wrong. */
  fault: string | null;
}

export interface PluginDetails extends InstalledPlugin {
  description: string;
  components: Components;
  /** Each component as `kind:name`, and whether it is on. */
  switches: Record<string, boolean>;
  /** An estimate of what the components that are on add to every prompt. */
  tokens: number;
  settings: SettingState[];
  dependencies: string[];
  dependants: string[];
  /** The version that `rollback` would return to. */
  previousVersion: string | null;
}

/** How a plugin would differ from what the user last saw of it. */
export interface Change {
  id: string;
  scope: Scope;
  /** Null when there is nothing earlier to compare it with. */
  from: string | null;
  to: string;
  /** Its publisher changed the content and left the version. */
  sameVersion: boolean;
  needsConsent: boolean;
  capabilities: { added: Capability[]; removed: Capability[] };
  packages: { added: string[]; removed: string[] };
  settings: { key: string; from: SettingValue | null; to: SettingValue | null }[];
  /** Null when the earlier release is not on this machine. */
  files: FileChange[] | null;
}

export interface Move {
  id: string;
  /** Present if it was renamed. */
  formerId?: string;
  scope: Scope;
  /** Null for a plugin that is new. */
  from: string | null;
  /** Null for a dependency that nothing needs any more. */
  to: string | null;
  sameVersion: boolean;
}

/** Why a plugin was not moved to the newest that there is. */
export interface Stay {
  id: string;
  scope: Scope;
  version: string;
  reason: "pinned" | "range" | "unlisted" | "withdrawn";
  /** Null when it is not known. */
  current: string | null;
  /** The dependants whose ranges leave the current release out. */
  heldBy: string[];
}

export interface UpdateResult {
  moves: Move[];
  stays: Stay[];
}

export interface SyncResult {
  plugins: InstalledPlugin[];
  moves: Move[];
  /** The ids whose files were missing or damaged, and are now whole. */
  restored: string[];
  /** What the project file has removed, disabled or switched since this user's last command. */
  notices: string[];
}

export interface Problem extends Diagnostic {
  /** Null when it is no one plugin's. */
  plugin: string | null;
  /** For a revocation or a breach of policy: where the plugin is. */
  scope?: Scope;
}

export interface DoctorReport {
  /** False when a problem is an error. */
  ok: boolean;
  plugins: string[];
  problems: Problem[];
  /** With `runtime`, those that did start. */
  started?: string[];
}

export interface AuditedPlugin {
  id: string;
  version: string | null;
  scope: Scope;
  registry: string | null;
  /** `unknown` if its registry does not serve it, and `unchecked` if it has none, or that gave no answer. */
  status: "active" | "yanked" | "revoked" | "unknown" | "unchecked";
  trust: Trust | null;
  /** Why it is yanked or revoked. */
  reason: string | null;
}

export interface AuditReport {
  /** False for a revoked release, a breach of policy, or a release that its registry could not speak for. */
  ok: boolean;
  plugins: AuditedPlugin[];
  problems: Problem[];
}

export interface GcResult {
  removed: { path: string; name: string; bytes: number }[];
  bytes: number;
}

export interface InScope {
  /** By default the project's for `install`, and otherwise wherever the plugin is. */
  scope?: Scope;
}

export interface Consenting extends InScope {
  /** Agrees to every change in advance. */
  yes?: boolean;
}

/** Text is read by the option's type. Null takes a value away. */
export type SettingChanges = Record<string, SettingValue | null>;

export interface InstallOptions extends Consenting {
  enable?: boolean;
  settings?: SettingChanges;
}

export interface UpdateOptions extends Consenting {
  /** Also lets go of a version that was asked for by number. */
  latest?: boolean;
}

export interface SyncOptions extends Consenting {
  frozen?: boolean;
  offline?: boolean;
}

export interface ExportOptions extends InScope {
  /** The marketplace's. By default that of the earlier export, else of the project's folder. */
  name?: string;
  offline?: boolean;
}

export interface ExportResult {
  /** What clients call the marketplace. */
  name: string;
  path: string;
  /** Each after those that it `needs`. */
  plugins: { id: string; name: string; version: string; needs: string[] }[];
  /** The code is `not-for-clients`, or that of a revocation or a policy. */
  leftOut: { id: string; code: string; reason: string }[];
}

export interface Configuration extends InScope {
  settings?: SettingChanges;
  /** By `kind:name`, `kind:*`, or a name that only one component has. */
  components?: Record<string, boolean>;
}

/** Wherever a method takes `id`, a plugin's name or a unique prefix does too. Each change is made whole or not at all. */
export interface Host {
  /** The project's real path. */
  readonly project: string;
  /** Trusts the project and approves its lockfile as it stands. Returns the plugins that this covers. */
  trust(): Promise<InstalledPlugin[]>;
  /** Withdraws the trust and every approval. */
  untrust(): Promise<void>;
  isTrusted(): Promise<boolean>;
  /** `unset` until the user has said either. */
  trustStatus(): Promise<"yes" | "no" | "unset">;
  /** Runs no plugin code. Returns the plugins in the order asked, then their dependencies. */
  install(specs: string[], options?: InstallOptions): Promise<InstalledPlugin[]>;
  /** The project's plugins; with `all`, the user's too. */
  list(options?: InScope & { all?: boolean }): Promise<InstalledPlugin[]>;
  /** Checks the installed files, and describes the plugin from them. */
  show(id: string, options?: InScope): Promise<PluginDetails>;
  /** Also approves the installed release. `dependencies` are those that had to be enabled or approved first. */
  enable(
    id: string,
    options?: Configuration & Consenting,
  ): Promise<InstalledPlugin & { dependencies: InstalledPlugin[] }>;
  disable(id: string, options?: InScope): Promise<InstalledPlugin>;
  /** `dependencies` went with it, since nothing else needs them. */
  uninstall(id: string, options?: InScope): Promise<{ id: string; dependencies: string[] }>;
  configure(id: string, configuration: Configuration): Promise<PluginDetails>;
  /** Without an id, every plugin. */
  update(id?: string, options?: UpdateOptions): Promise<UpdateResult>;
  /** What `sync` would ask about, or else what `update` would change. The id may end in `@version`. */
  diff(id?: string, options?: InScope): Promise<{ changes: Change[]; stays: Stay[]; notices: string[] }>;
  /** Needs no network. */
  rollback(id: string, options?: Consenting): Promise<Move[]>;
  /** Restores all that it can, and then throws if a locked release is revoked or against a policy. */
  sync(options?: SyncOptions): Promise<SyncResult>;
  /** Checks what is installed, or the plugins at a path. */
  doctor(options?: { path?: string; runtime?: boolean }): Promise<DoctorReport>;
  /** Asks the registries about every locked release, and remembers what is revoked. */
  audit(): Promise<AuditReport>;
  /** Writes the locked plugins as a marketplace folder that Claude Code, Codex and Copilot CLI can add. */
  export(folder: string, options?: ExportOptions): Promise<ExportResult>;
  gc(options?: { dryRun?: boolean }): Promise<GcResult>;
  /** Starts the plugins that may run now. What this host enables, configures or withdraws later takes effect in it. */
  start(options?: RuntimeOptions): Promise<Runtime>;
}
