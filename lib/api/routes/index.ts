import * as z from "zod";
import type { JsonObject } from "../../format/model.ts";
import { describeRoutes } from "../openapi.ts";
import { route, type Route } from "../route.ts";
import { MARKETPLACE_ROUTES } from "./marketplaces.ts";
import { PLUGIN_ROUTES } from "./plugins.ts";

let description: JsonObject | undefined;

export const ROUTES: Route[] = [
  ...PLUGIN_ROUTES,
  ...MARKETPLACE_ROUTES,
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
    answer: z.object({ ok: z.boolean() }),
    handle: () => Promise.resolve({ ok: true }),
  }),
];
