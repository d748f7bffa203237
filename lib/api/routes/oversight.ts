import * as z from "zod";
import { discoverMarketplaces } from "../../registry/github/discover.ts";
import { listFailedJobs } from "../../registry/jobs/get-job.ts";
import { readAuditLog } from "../../registry/oversight/audit-log.ts";
import { auditEntry, failedJob } from "../account-shapes.ts";
import { route, type Route } from "../route.ts";
import { job } from "../shapes.ts";

export const OVERSIGHT_ROUTES: Route[] = [
  route({
    id: "discoverMarketplaces",
    method: "POST",
    path: "/api/v1/discoveries",
    summary: "The job that will find marketplaces on GitHub, and add each",
    access: "admin",
    body: z.union([
      z.strictObject({
        org: z
          .string()
          .trim()
          .regex(/^[\w-]{1,100}$/)
          .describe("An organisation or a user."),
      }),
      z.strictObject({
        search: z.string().trim().max(150).describe("Words or qualifiers that narrow the search, or none."),
      }),
    ]),
    status: 202,
    answer: job,
    handle: (context, { body }) => discoverMarketplaces(context, body),
  }),
  route({
    id: "listFailedJobs",
    method: "GET",
    path: "/api/v1/jobs",
    summary: "The sources whose last job failed, within a week",
    access: "admin",
    answer: z.object({ jobs: z.array(failedJob) }),
    handle: async (context) => ({ jobs: await listFailedJobs(context) }),
  }),
  route({
    id: "readAuditLog",
    method: "GET",
    path: "/api/v1/audit-log",
    summary: "Who changed what, newest first, 100 entries a page",
    access: "admin",
    query: z.object({
      q: z.string().max(200).optional().describe("Text in the actor, action or subject."),
      before: z.coerce.number().int().optional().describe("The last page's `next`."),
    }),
    answer: z.object({ entries: z.array(auditEntry), next: z.number().nullable() }),
    handle: (context, { query }) => readAuditLog(context, query),
  }),
];
