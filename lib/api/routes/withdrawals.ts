import * as z from "zod";
import { requestedVersionInQuery } from "../../format/identity.ts";
import { LONGEST_REASON } from "../../format/withdrawn.ts";
import { getStandings } from "../../registry/withdrawal/get-standings.ts";
import { listRevokedDigests, revokeDigest } from "../../registry/withdrawal/revoke-digest.ts";
import {
  withdrawPlugin,
  withdrawRelease,
  type PluginWithdrawal,
  type ReleaseWithdrawal,
} from "../../registry/withdrawal/withdraw.ts";
import { route, type Route } from "../route.ts";
import * as shapes from "../shapes.ts";

const pluginName = z.object({ marketplace: z.string(), name: z.string() });
const reason = z.string().trim().min(1).max(LONGEST_REASON).describe("Everyone who may see the plugin can read it.");
const version = z.string().trim().min(1).max(500);
const digest = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^(sha256:)?[0-9a-f]{64}$/, "expected sha256: and 64 hex digits");
const revoked = z.object({ digest: z.string(), plugins: z.array(z.string()).describe("Those that have these files.") });
const withPrefix = (typed: string): string => typed.replace(/^(sha256:)?/, "sha256:");

function releaseRoutes(how: ReleaseWithdrawal, summary: string): Route[] {
  const shared = {
    path: `/api/v1/plugins/{marketplace}/{name}/${how}`,
    access: "withdraw" as const,
    params: pluginName,
    answer: shapes.installSpec,
    problems: [404],
  };
  const exact = (typed: string): string => requestedVersionInQuery(typed) ?? typed;
  return [
    route({
      ...shared,
      id: `${how}Release`,
      method: "POST",
      summary,
      body: z.strictObject({ version, reason }),
      handle: (context, { params, body }) =>
        withdrawRelease(context, how, params, { ...body, version: exact(body.version) }),
    }),
    route({
      ...shared,
      id: `un${how}Release`,
      method: "DELETE",
      summary: "Takes that back",
      query: z.object({ version }),
      handle: (context, { params, query }) =>
        withdrawRelease(context, how, params, { version: exact(query.version), reason: null }),
    }),
  ];
}

function pluginRoutes(how: PluginWithdrawal, summary: string): Route[] {
  const shared = {
    path: `/api/v1/plugins/{marketplace}/{name}/${how}`,
    access: "withdraw" as const,
    params: pluginName,
    answer: z.object({ id: z.string() }),
    problems: [404],
  };
  return [
    route({
      ...shared,
      id: `${how}Plugin`,
      method: "POST",
      summary,
      body: z.strictObject({ reason }),
      handle: (context, { params, body }) => withdrawPlugin(context, how, params, body.reason),
    }),
    route({
      ...shared,
      id: `un${how}Plugin`,
      method: "DELETE",
      summary: "Takes that back",
      handle: (context, { params }) => withdrawPlugin(context, how, params, null),
    }),
  ];
}

export const WITHDRAWAL_ROUTES: Route[] = [
  ...pluginRoutes("deprecate", "Warns whoever installs the plugin"),
  ...pluginRoutes("delist", "Takes the plugin out of search, and leaves it no current release"),
  ...releaseRoutes("yank", "Keeps a release from being chosen, though a lockfile still gets it"),
  ...releaseRoutes("revoke", "Stops serving a release's files for this plugin, under any version"),
  route({
    id: "listRevokedDigests",
    method: "GET",
    path: "/api/v1/revocations",
    summary: "The digests that are revoked for every plugin",
    access: "admin",
    answer: z.object({ revocations: z.array(z.object({ digest: z.string(), reason: z.string(), at: shapes.time })) }),
    handle: async (context) => ({ revocations: await listRevokedDigests(context) }),
  }),
  route({
    id: "revokeDigest",
    method: "POST",
    path: "/api/v1/revocations",
    summary: "Stops serving these files for every plugin",
    access: "admin",
    body: z.strictObject({ digest, reason }),
    answer: revoked,
    handle: (context, { body }) => revokeDigest(context, withPrefix(body.digest), body.reason),
  }),
  route({
    id: "unrevokeDigest",
    method: "DELETE",
    path: "/api/v1/revocations/{digest}",
    summary: "Takes that back",
    access: "admin",
    params: z.object({ digest }),
    answer: revoked,
    handle: (context, { params }) => revokeDigest(context, withPrefix(params.digest), null),
  }),
  route({
    id: "auditReleases",
    method: "POST",
    path: "/api/v1/audit",
    summary: "The status and trust of releases that a host has, in the order given",
    onlyReads: true,
    body: z.object({
      releases: z
        .array(z.object({ id: z.string().max(500), release: z.string().max(100), digest: z.string().max(100) }))
        .max(1000),
    }),
    answer: z.object({ releases: z.array(shapes.standing) }),
    handle: async (context, { body }) => ({ releases: await getStandings(context, body.releases) }),
  }),
];
