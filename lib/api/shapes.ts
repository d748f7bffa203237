// The API's answers. Each is typed as the domain's own interface, so the description cannot drift from the code.
import * as z from "zod";
import {
  CAPABILITY_KINDS,
  FINDING_RULES,
  FORMATS,
  HOSTS,
  RELEASE_STATUSES,
  TRUST_LEVELS,
  type HeldPlugin,
  type InstallSpec,
  type Resolution,
  type Standing,
} from "../format/model.ts";
import { ENTRY_CHANGES, ENTRY_STATUSES, JOB_STATUSES, PROOFS, STEPS } from "../format/reports.ts";
import type { IndexReport, Job, Marketplace, SearchResult } from "../format/reports.ts";
import type { PluginDetail } from "../registry/plugins/get-plugin.ts";
import { Download } from "./route.ts";

/** The shapes that have a name of their own in the OpenAPI description. */
export const NAMED_SHAPES = z.registry<{ id: string }>();

export function named<Shape extends z.ZodType>(id: string, shape: Shape): Shape {
  NAMED_SHAPES.add(shape, { id });
  return shape;
}

export const text = z.string();
export const maybeText = text.nullable();
export const count = z.number();
export const time = text.meta({ format: "date-time" });
export const failure = { code: text, hint: text.describe("How to mend it.") };
const listing = {
  description: text,
  author: maybeText,
  license: maybeText,
  homepage: maybeText,
  category: maybeText,
  keywords: z.array(text),
};
const identity = {
  version: text.describe("Names this content for ever on this registry."),
  declaredVersion: maybeText,
  release: text.describe("SHA-256 of the canonical JSON of digest, declaredVersion, format and entry."),
  digest: text.describe("SHA-256 over the files' hashes, modes and paths."),
  status: z.enum(RELEASE_STATUSES),
};

export const trust = named("Trust", z.enum(TRUST_LEVELS));
export const problem = named("Problem", z.object({ type: text, title: text, status: count, detail: text, ...failure }));
export const download = z.instanceof(Download);
export const image = z.instanceof(Download);
export const gitRefs = z.instanceof(Download);
export const gitPack = z.instanceof(Download);
export const redirect = z.custom<Response>();

export const capability = named(
  "Capability",
  z.object({ kind: z.enum(CAPABILITY_KINDS), detail: text, file: text, label: text.optional() }),
);
const diagnostic = named(
  "Diagnostic",
  z.object({
    severity: z.enum(["error", "warning"]),
    message: text,
    ...failure,
    file: text.optional(),
    line: count.optional(),
    column: count.optional(),
    found: text.optional().describe("The text that stands there."),
  }),
);

const dependency = z.object({ name: text, marketplace: maybeText, range: maybeText });

export const installSpec = named(
  "InstallSpec",
  z.object({
    id: text,
    ...identity,
    format: z.enum(FORMATS),
    archive: text.describe("A path on this registry."),
    source: maybeText.describe(
      "The upstream, pinned to a commit or an npm version. Null for a path on the registry's machine.",
    ),
    origin: text.optional().describe("For an entry of a collection, the id of the plugin that it stands for."),
    entry: z.record(text, z.unknown()).describe("The marketplace entry's fields that change behaviour."),
    dependencies: z.array(dependency),
    capabilities: z.array(capability),
    trust,
    reason: text.optional().describe("Why it is yanked or revoked."),
    deprecated: text.optional().describe("Why its publisher advises against the plugin."),
    renamedFrom: z.array(text).optional().describe("The former ids by which it was asked for."),
  }),
) satisfies z.ZodType<InstallSpec>;

export const standing: z.ZodType<Standing> = installSpec
  .pick({ id: true, origin: true, release: true, digest: true, reason: true, deprecated: true })
  .extend({
    status: z.enum([...RELEASE_STATUSES, "unknown"]),
    trust: trust.nullable(),
    everywhere: z.literal(true).optional().describe("Its files are revoked for every plugin."),
    lastGood: text.optional().describe("The newest release that is not withdrawn, if this one is."),
  });

export const heldPlugin = z.object({
  id: text.max(500),
  version: text.max(500),
  pinned: z.boolean().describe("It may not move, unless the request names another version."),
  dependency: z.boolean().describe("It is there only for others, and counts only while one of them needs it."),
  dependencies: z.array(dependency.extend({ range: text.max(500).nullable() })).max(1000),
  renamedFrom: z.array(text).max(100).optional(),
}) satisfies z.ZodType<HeldPlugin>;

export const resolution = z.object({
  specs: z.array(installSpec).describe("A held plugin that stays has one only if it was asked for."),
  behind: z
    .array(
      z.object({
        id: text,
        current: maybeText.describe("Null if the plugin is no longer listed, or its current release is withdrawn."),
        withdrawn: z.object({ message: text, ...failure }).optional(),
      }),
    )
    .describe("What was asked for with no version, and did not get the current release."),
}) satisfies z.ZodType<Resolution>;

const foreignOwner = maybeText.describe(
  "Whose repository or package its files come from, if not its marketplace's owner's.",
);
const prompts = z.array(named("Prompt", z.object({ name: text, description: text, file: text })));
const servers = z.array(z.object({ name: text, file: text }));

export const plugin: z.ZodType<PluginDetail> = named(
  "Plugin",
  z.object({
    ...installSpec.shape,
    ...listing,
    marketplace: text,
    name: text,
    status: z.literal("ok"),
    listed: z.boolean(),
    delistedAt: time.nullable(),
    delisted: maybeText.describe("Why someone delisted it here."),
    foreignOwner,
    renamedTo: maybeText.describe("The id that this name now means."),
    upstream: z
      .object({ source: text, pinned: z.boolean() })
      .nullable()
      .describe("Where its entry points, if that is outside the marketplace's repository."),
    findings: z.array(z.object({ rule: z.enum(FINDING_RULES), file: text, line: count, detail: text })),
    tokens: count.describe("An estimate of what it adds to every prompt."),
    hosts: z.array(z.object({ host: z.enum(HOSTS), ignores: z.array(text), requires: maybeText })),
    readme: maybeText.describe("Its path in the archive."),
    components: z.object({
      skills: prompts,
      commands: prompts,
      agents: prompts,
      outputStyles: prompts,
      rules: prompts,
      tools: prompts,
      providers: prompts,
      hooks: z.array(z.object({ event: text, matcher: maybeText, type: text, file: text })),
      mcpServers: servers,
      lspServers: servers,
    }),
    releases: z.array(
      z.object({
        ...identity,
        reason: maybeText,
        commit: maybeText,
        current: z.boolean(),
        rejected: z.boolean().describe("In a collection, its curators have rolled back from it."),
        historical: z.boolean(),
        createdAt: time,
      }),
    ),
  }),
);

const facet = z.array(z.object({ value: text, count }));

export const searchResult: z.ZodType<SearchResult> = named(
  "SearchResult",
  z.object({
    plugins: z.array(
      z.object({
        id: text,
        marketplace: text,
        name: text,
        origin: installSpec.shape.origin,
        version: text,
        trust,
        foreignOwner,
        deprecated: maybeText,
        ...listing,
        runs: z.partialRecord(z.enum(CAPABILITY_KINDS), count),
      }),
    ),
    total: count,
    facets: z.object({ trust: facet, marketplace: facet, category: facet }),
    next: maybeText.describe("The path of the next page."),
  }),
);

export const report: z.ZodType<IndexReport> = named(
  "IndexReport",
  z.object({
    marketplace: text,
    commit: maybeText,
    private: z.boolean(),
    plugins: z.array(
      z.object({
        name: text,
        status: z.enum(ENTRY_STATUSES),
        version: maybeText,
        change: z.enum(ENTRY_CHANGES).nullable(),
        diagnostics: z.array(diagnostic),
        private: z.boolean().optional(),
      }),
    ),
    delisted: z.array(text),
    renamed: z.array(z.object({ from: text, to: text })),
    dryRun: z.boolean().optional(),
    diagnostics: z.array(diagnostic),
  }),
);

export const marketplace = named(
  "Marketplace",
  z.object({
    name: text,
    collection: z.boolean().describe("It lists other marketplaces' releases, and each keeps its own trust."),
    description: text,
    owner: maybeText,
    source: maybeText,
    trust,
    claimedTrust: trust.nullable(),
    private: z.boolean(),
    commit: maybeText,
    pluginCount: count,
    lastAttemptAt: time,
    lastSuccessAt: time,
    error: maybeText.describe("Why the last attempt failed."),
    proof: z.enum(PROOFS).nullable().describe("How its publisher proved control of the repository."),
    frozen: z.boolean().describe("Its repository has changed hands, so nothing new is taken from there."),
    repository: z
      .object({ id: count, ownerId: count, name: text, stars: count, license: maybeText, archived: z.boolean() })
      .nullable()
      .describe("What GitHub says of it."),
  }),
) satisfies z.ZodType<Marketplace>;

export const job: z.ZodType<Job> = named(
  "Job",
  z.object({
    id: count,
    source: text,
    status: z.enum(JOB_STATUSES),
    progress: z.object({ step: z.enum(STEPS), done: count, total: count }).nullable(),
    report: report.nullable(),
    error: z.object({ message: text, ...failure }).nullable(),
    discovery: z
      .object({
        listed: count,
        pending: count,
        failed: count,
        known: count,
        unreachable: count,
        resumesAt: time.nullable(),
      })
      .optional(),
  }),
);
