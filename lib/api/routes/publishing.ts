import { makeBadge } from "badge-maker";
import * as z from "zod";
import { sha256 } from "../../format/digest.ts";
import { plural } from "../../format/text.ts";
import { acceptRepository } from "../../registry/github/accept-repository.ts";
import { createWebhookSecret, receiveWebhook, WEBHOOK_PATH } from "../../registry/github/webhooks.ts";
import { getDashboard } from "../../registry/marketplaces/get-dashboard.ts";
import { getListing } from "../../registry/marketplaces/get-marketplaces.ts";
import { getProofWays, verifyMarketplace } from "../../registry/ownership/verify-marketplace.ts";
import { dashboard } from "../account-shapes.ts";
import { Download, route, type Route } from "../route.ts";
import * as shapes from "../shapes.ts";

const params = z.object({ name: z.string() });

export const PUBLISHING_ROUTES: Route[] = [
  route({
    id: "getDashboard",
    method: "GET",
    path: "/api/v1/marketplaces/{name}/dashboard",
    summary: "For its publisher: installs, reused versions and frozen repositories, 100 plugins a page",
    access: "read",
    params,
    query: z.object({ page: z.coerce.number().int().min(1).max(10_000).default(1) }),
    answer: dashboard,
    problems: [404],
    handle: (context, { params: { name }, query }) => getDashboard(context, name, query.page),
  }),
  route({
    id: "getProofWays",
    method: "GET",
    path: "/api/v1/marketplaces/{name}/verify",
    summary: "The code that proves your control once it is committed to the repository",
    access: "read",
    params,
    answer: z.object({
      file: z.string(),
      code: z.string(),
      github: z.enum(["connected", "available"]).nullable().describe("Whether push permission would do instead."),
    }),
    problems: [404],
    handle: (context, { params: { name } }) => getProofWays(context, name),
  }),
  route({
    id: "verifyMarketplace",
    method: "POST",
    path: "/api/v1/marketplaces/{name}/verify",
    summary: "The job that will check your control of its repository, and make you its publisher",
    access: "publish",
    rate: "run",
    params,
    status: 202,
    answer: shapes.job,
    problems: [404],
    handle: (context, { params: { name } }) => verifyMarketplace(context, name),
  }),
  route({
    id: "acceptRepository",
    method: "POST",
    path: "/api/v1/marketplaces/{name}/accept",
    summary: "Accepts a repository that has changed hands, and gives the job that reads it",
    access: "publish",
    rate: "run",
    params,
    body: z.strictObject({ repository: z.string().max(300).describe("As owner/name.") }),
    status: 202,
    answer: shapes.job,
    problems: [404, 409],
    handle: (context, { params: { name }, body }) => acceptRepository(context, name, body.repository),
  }),
  route({
    id: "createWebhookSecret",
    method: "POST",
    path: "/api/v1/marketplaces/{name}/webhook",
    summary: "A new secret for its webhook, which is shown only now",
    access: "publish",
    params,
    answer: z.object({ url: z.string(), secret: z.string() }),
    problems: [404],
    handle: async (context, { params: { name }, exchange }) => ({
      url: exchange.urlOf(WEBHOOK_PATH),
      secret: await createWebhookSecret(context, name),
    }),
  }),
  route({
    id: "receiveWebhook",
    method: "POST",
    path: WEBHOOK_PATH,
    summary: "Takes GitHub's signed word of a push",
    access: "open",
    rate: "webhook",
    status: 202,
    answer: z.object({ queued: z.number(), duplicate: z.boolean() }),
    problems: [413],
    async handle(context, { exchange }) {
      const header = (name: string): string => exchange.request.headers.get(name) ?? "";
      const [id, event, signature] = [
        header("x-github-delivery"),
        header("x-github-event"),
        header("x-hub-signature-256"),
      ];
      return receiveWebhook(context, { id, event, signature, body: await exchange.bytes() }, (name) =>
        exchange.limit("push", name),
      );
    },
  }),
  route({
    id: "getBadge",
    method: "GET",
    path: "/api/v1/marketplaces/{name}/badge.svg",
    summary: "A badge for its README",
    params,
    answer: shapes.image,
    problems: [404],
    async handle(context, { params: { name } }) {
      const { trust, pluginCount } = await getListing(context, name);
      const message = `${trust} · ${plural(pluginCount, "plugin")}`;
      const svg = makeBadge({ label: "plugport", message, color: trust === "community" ? "#59635f" : "#0b6b5d" });
      return new Download(`"${sha256(svg)}"`, () => Promise.resolve(Buffer.from(svg)), "image/svg+xml");
    },
  }),
];
