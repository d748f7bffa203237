// The answers about accounts, publishing and oversight.
import * as z from "zod";
import {
  ROLES,
  TOKEN_SCOPES,
  type AuditEntry,
  type Identity,
  type Invitation,
  type Token,
  type User,
} from "../format/accounts.ts";
import { RELEASE_STATUSES } from "../format/model.ts";
import { AUDIENCES } from "../format/reports.ts";
import type { FailedJob } from "../registry/jobs/get-job.ts";
import type { Dashboard } from "../registry/marketplaces/get-dashboard.ts";
import { count, failure, maybeText, named, text, time, trust } from "./shapes.ts";

export const role = z.enum(ROLES);
export const scopes = z.array(z.enum(TOKEN_SCOPES));
export const audience = z.enum(AUDIENCES).nullable().describe("Who sees what took credentials to fetch.");
export const done = z.object({ ok: z.literal(true) });
export const link = { url: text.describe("It holds a secret, and is given only now.") };

export const identity: z.ZodType<Identity> = z.object({ name: text, role, scopes });

export const user: z.ZodType<User> = named(
  "User",
  z.object({ id: text, name: text, email: text, role, suspended: z.boolean(), storedBytes: count, createdAt: time }),
);

export const token = named(
  "Token",
  z.object({ id: count, name: text, scopes, createdAt: time, expiresAt: time, lastUsedAt: time.nullable() }),
) satisfies z.ZodType<Token>;

export const invitation = named(
  "Invitation",
  z.object({ id: count, role, note: text, expiresAt: time }),
) satisfies z.ZodType<Invitation>;

export const auditEntry: z.ZodType<AuditEntry> = z.object({
  id: count,
  at: time,
  actor: text,
  action: text,
  subject: text,
  detail: text,
});

export const failedJob: z.ZodType<FailedJob> = z.object({
  id: count,
  kind: text,
  source: text,
  marketplace: maybeText,
  actor: maybeText,
  at: time,
  error: z.object({ message: text, ...failure }).nullable(),
});

export const dashboard: z.ZodType<Dashboard> = z.object({
  publisher: maybeText,
  operatorTrust: trust.nullable(),
  audience,
  isOnGitHub: z.boolean(),
  hasWebhook: z.boolean(),
  frozen: z.array(z.object({ repository: text, isOwn: z.boolean(), message: text })),
  total: count,
  plugins: z.array(
    z.object({
      name: text,
      version: maybeText,
      status: z.enum(RELEASE_STATUSES).nullable(),
      deprecated: z.boolean(),
      delisted: z.boolean(),
      releases: count,
      reused: count,
      installs: count,
      recentInstalls: count.describe("In the last 30 days."),
    }),
  ),
});
