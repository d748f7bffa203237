import * as z from "zod";
import { requestedVersionInQuery } from "../../format/identity.ts";
import { getArchive } from "../../registry/content/get-archive.ts";
import { getPlugin } from "../../registry/plugins/get-plugin.ts";
import { getSpec } from "../../registry/plugins/get-spec.ts";
import { resolvePlugins } from "../../registry/plugins/resolve-plugins.ts";
import { searchPlugins } from "../../registry/plugins/search-plugins.ts";
import { searchPath, searchQuery } from "../../registry/plugins/search-query.ts";
import { Download, route, type Route } from "../route.ts";
import * as shapes from "../shapes.ts";

const pluginName = z.object({ marketplace: z.string(), name: z.string() });
const atVersion = z.object({
  version: z.string().optional().describe("One exact version. Without it, the current release."),
});

export const PLUGIN_ROUTES: Route[] = [
  route({
    id: "searchPlugins",
    method: "GET",
    path: "/api/v1/plugins",
    summary: "The listed plugins that match a search",
    query: searchQuery,
    answer: shapes.searchResult,
    async handle(context, { query }) {
      const result = await searchPlugins(context, query);
      const hasMore = query.page * query.limit < result.total;
      return { ...result, next: hasMore ? searchPath("/api/v1/plugins", { ...query, page: query.page + 1 }) : null };
    },
  }),
  route({
    id: "getPlugin",
    method: "GET",
    path: "/api/v1/plugins/{marketplace}/{name}",
    summary: "A plugin, with its components, capabilities and releases",
    params: pluginName,
    query: atVersion,
    answer: shapes.plugin,
    problems: [404],
    handle: (context, { params, query }) => getPlugin(context, params, requestedVersionInQuery(query.version)),
  }),
  route({
    id: "getInstallSpec",
    method: "GET",
    path: "/api/v1/plugins/{marketplace}/{name}/spec",
    summary: "All that a host needs to install one release",
    params: pluginName,
    query: atVersion,
    answer: shapes.installSpec,
    problems: [404, 410],
    handle: (context, { params, query }) => getSpec(context, params, requestedVersionInQuery(query.version)),
  }),
  route({
    id: "resolvePlugins",
    method: "POST",
    path: "/api/v1/resolve",
    summary: "Install specs for several plugins and their dependencies, in install order",
    onlyReads: true,
    body: z.object({
      plugins: z.array(z.string().max(500)).max(1000).describe("Ids, each with an optional @version."),
      held: z.array(shapes.heldPlugin).max(5000).default([]).describe("What the project already has."),
    }),
    answer: shapes.resolution,
    problems: [404, 409, 410],
    handle: (context, { body }) => resolvePlugins(context, body.plugins, body.held),
  }),
  route({
    id: "getArchive",
    method: "GET",
    path: "/api/v1/archives/{digest}.tar.gz",
    summary: "A release's files, with no enclosing folder",
    params: z.object({ digest: z.string().describe("The release's digest, in hex.") }),
    query: z.object({
      plugin: z.string().max(500).optional().describe("The id of the plugin that they are wanted for."),
    }),
    answer: shapes.download,
    problems: [404, 410],
    async handle(context, { params, query }) {
      const digest = `sha256:${params.digest.slice(0, -".tar.gz".length).toLowerCase()}`;
      // Weak, because gzip's bytes differ between versions of Node while the files do not.
      return new Download(`W/"${digest}"`, await getArchive(context, digest, query.plugin));
    },
  }),
];
