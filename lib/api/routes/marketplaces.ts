import * as z from "zod";
import { getJob } from "../../registry/jobs/get-job.ts";
import { addMarketplace } from "../../registry/marketplaces/add-marketplace.ts";
import { changeMarketplace } from "../../registry/marketplaces/change-marketplace.ts";
import { getListing, getMarketplace, listMarketplaces } from "../../registry/marketplaces/get-marketplaces.ts";
import { removeMarketplace } from "../../registry/marketplaces/remove-marketplace.ts";
import { syncMarketplace } from "../../registry/marketplaces/sync-marketplace.ts";
import { audience } from "../account-shapes.ts";
import { route, type Route } from "../route.ts";
import * as shapes from "../shapes.ts";

const marketplaceName = z.object({ name: z.string() });

export const MARKETPLACE_ROUTES: Route[] = [
  route({
    id: "listMarketplaces",
    method: "GET",
    path: "/api/v1/marketplaces",
    summary: "The listed marketplaces",
    answer: z.object({ marketplaces: z.array(shapes.marketplace) }),
    handle: async (context) => ({ marketplaces: await listMarketplaces(context) }),
  }),
  route({
    id: "addMarketplace",
    method: "POST",
    path: "/api/v1/marketplaces",
    summary: "The job that will fetch, read and list a marketplace",
    access: "publish",
    rate: "run",
    body: z.strictObject({
      source: z.string().max(2000),
      name: z.string().optional(),
      trust: shapes.trust.optional(),
      dryRun: z.boolean().optional().describe("Only report what would be listed."),
    }),
    status: 202,
    answer: shapes.job,
    problems: [409],
    handle: (context, { body }) => addMarketplace(context, body),
  }),
  route({
    id: "getMarketplace",
    method: "GET",
    path: "/api/v1/marketplaces/{name}",
    summary: "A marketplace, with the report of its last successful run",
    params: marketplaceName,
    answer: shapes.marketplace.extend({
      managed: z.boolean().describe("You may change it."),
      report: shapes.report.nullable(),
    }),
    problems: [404],
    handle: (context, { params }) => getMarketplace(context, params.name),
  }),
  route({
    id: "changeMarketplace",
    method: "PATCH",
    path: "/api/v1/marketplaces/{name}",
    summary: "Sets the operator's word on a marketplace's trust and audience, or with null takes it back",
    access: "admin",
    params: marketplaceName,
    body: z.strictObject({ trust: shapes.trust.nullable().optional(), audience: audience.optional() }),
    answer: shapes.marketplace,
    problems: [404],
    async handle(context, { params, body }) {
      await changeMarketplace(context, params.name, body);
      return getListing(context, params.name);
    },
  }),
  route({
    id: "removeMarketplace",
    method: "DELETE",
    path: "/api/v1/marketplaces/{name}",
    summary: "Stops listing and serving a marketplace",
    access: "publish",
    params: marketplaceName,
    query: z.object({
      freeName: z.enum(["true", "false"]).default("false").describe("Lets another source take the name."),
    }),
    answer: z.object({ name: z.string(), nameFreed: z.boolean() }),
    problems: [404],
    handle: (context, { params, query }) => removeMarketplace(context, params.name, query.freeName === "true"),
  }),
  route({
    id: "syncMarketplace",
    method: "POST",
    path: "/api/v1/marketplaces/{name}/sync",
    summary: "The job that will pick up a marketplace's new commits",
    access: "publish",
    rate: "run",
    params: marketplaceName,
    status: 202,
    answer: shapes.job,
    problems: [404],
    handle: (context, { params }) => syncMarketplace(context, params.name),
  }),
  route({
    id: "getJob",
    method: "GET",
    path: "/api/v1/jobs/{id}",
    summary: "An index run's progress, and at its end the report or the error",
    access: "read",
    params: z.object({ id: z.coerce.number().int() }),
    answer: shapes.job,
    problems: [404],
    handle: (context, { params }) => getJob(context, params.id),
  }),
];
