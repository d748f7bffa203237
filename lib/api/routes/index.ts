import * as z from "zod";
import type { JsonObject } from "../../format/model.ts";
import { describeRoutes } from "../openapi.ts";
import { route, type Route } from "../route.ts";
import { ACCOUNT_ROUTES } from "./accounts.ts";
import { COLLECTION_ROUTES } from "./collections.ts";
import { FEED_ROUTES } from "./feeds.ts";
import { MARKETPLACE_ROUTES } from "./marketplaces.ts";
import { OVERSIGHT_ROUTES } from "./oversight.ts";
import { PLUGIN_ROUTES } from "./plugins.ts";
import { PUBLISHING_ROUTES } from "./publishing.ts";
import { SIGN_IN_ROUTES } from "./sign-in.ts";
import { WITHDRAWAL_ROUTES } from "./withdrawals.ts";

let description: JsonObject | undefined;

export const ROUTES: Route[] = [
  ...PLUGIN_ROUTES,
  ...MARKETPLACE_ROUTES,
  ...COLLECTION_ROUTES,
  ...FEED_ROUTES,
  ...PUBLISHING_ROUTES,
  ...WITHDRAWAL_ROUTES,
  ...SIGN_IN_ROUTES,
  ...ACCOUNT_ROUTES,
  ...OVERSIGHT_ROUTES,
  route({
    id: "getDescription",
    method: "GET",
    path: "/api/v1/openapi.json",
    summary: "This description",
    answer: z.record(z.string(), z.unknown()),
    handle: () => Promise.resolve((description ??= describeRoutes(ROUTES))),
  }),
  route({
    id: "getHealth",
    method: "GET",
    path: "/healthz",
    summary: "The server is up",
    access: "open",
    answer: z.object({ ok: z.boolean() }),
    handle: () => Promise.resolve({ ok: true }),
  }),
];
