import { Readable } from "node:stream";
import { gunzipSync } from "node:zlib";
import * as z from "zod";
import { errorCode, PlugportError } from "../../format/errors.ts";
import { advertise, answerFetch, readFetchRequest, type Repository } from "../../format/git/upload-pack.ts";
import { limitError, LIMITS } from "../../format/limits.ts";
import { forbidden } from "../../registry/access.ts";
import { openFeed, openRelease } from "../../registry/feeds/open-repository.ts";
import type { Context } from "../../registry/registry.ts";
import { Download, route, type Exchange, type Route } from "../route.ts";
import * as shapes from "../shapes.ts";

/** Below this, a pack is sent in one write. */
const STREAMED_BYTES = 1024 * 1024;

const repositoryName = z.string().transform((name) => name.slice(0, -".git".length));
const ofFeed = z.object({ marketplace: repositoryName });
const ofRelease = z.object({ marketplace: z.string(), name: z.string(), version: repositoryName });

interface Served<Params> {
  id: string;
  path: string;
  what: string;
  params: z.ZodObject & z.ZodType<Params>;
  access?: "read";
  open: (context: Context, params: Params, exchange: Exchange) => Promise<Repository>;
}

function repositoryRoutes<Params>({ id, path, what, params, access, open }: Served<Params>): Route[] {
  const shared = { isForGit: true, access, params, problems: [404, 410] };
  return [
    route({
      ...shared,
      id: `advertise${id}`,
      method: "GET",
      path: `${path}/info/refs`,
      summary: `For git: the refs of ${what}`,
      query: z.object({ service: z.string().optional().describe("git-upload-pack") }),
      answer: shapes.gitRefs,
      async handle(context, input) {
        if (input.query.service !== "git-upload-pack")
          throw forbidden("A feed can only be read, and only by git's smart protocol.", "Clone or fetch it.");
        const refs = advertise(await open(context, input.params, input.exchange));
        return new Download(null, () => Promise.resolve(refs), "application/x-git-upload-pack-advertisement");
      },
    }),
    route({
      ...shared,
      id: `fetch${id}`,
      method: "POST",
      path: `${path}/git-upload-pack`,
      summary: `For git: the commit of ${what}`,
      onlyReads: true,
      answer: shapes.gitPack,
      async handle(context, input) {
        const repository = await open(context, input.params, input.exchange);
        const { size, chunks } = await answerFetch(repository, readFetchRequest(await bodyOf(input.exchange)));
        const body = async (): Promise<Buffer<ArrayBuffer> | Readable> =>
          size > STREAMED_BYTES
            ? Readable.from(chunks, { objectMode: false })
            : Buffer.concat(await Readable.from(chunks).toArray());
        return new Download(null, body, "application/x-git-upload-pack-result");
      },
    }),
  ];
}

const feed = {
  params: ofFeed,
  open: (context: Context, { marketplace }: z.output<typeof ofFeed>, exchange: Exchange) =>
    openFeed(context, marketplace, exchange.urlOf("")),
};

export const FEED_ROUTES: Route[] = [
  ...repositoryRoutes({ ...feed, id: "Feed", path: "/feeds/{marketplace}.git", what: "a marketplace's feed" }),
  ...repositoryRoutes({
    ...feed,
    id: "SignedInFeed",
    path: "/feeds/signed-in/{marketplace}.git",
    what: "a public feed, with the entries that take a token",
    access: "read",
  }),
  ...repositoryRoutes({
    id: "Release",
    path: "/feeds/{marketplace}/{name}/{version}.git",
    what: "one release",
    params: ofRelease,
    open: (context, { version, ...plugin }) => openRelease(context, plugin, version),
  }),
  route({
    id: "showFeed",
    method: "GET",
    path: "/feeds/{marketplace}.git",
    summary: "Leads a browser to the marketplace's page",
    access: "open",
    params: ofFeed,
    status: 302,
    answer: shapes.redirect,
    handle: (_, { params }) =>
      Promise.resolve(
        new Response(null, {
          status: 302,
          headers: { location: `/marketplaces/${encodeURIComponent(params.marketplace)}` },
        }),
      ),
  }),
];

/** Git compresses a request of more than a kilobyte. */
async function bodyOf(exchange: Exchange): Promise<Buffer> {
  const bytes = Buffer.from(await exchange.bytes());
  if (exchange.request.headers.get("content-encoding") !== "gzip") return bytes;
  try {
    return gunzipSync(bytes, { maxOutputLength: LIMITS.requestBytes });
  } catch (error) {
    if (errorCode(error) === "ERR_BUFFER_TOO_LARGE") throw limitError("requestBytes", "The request");
    throw new PlugportError("invalid-request", "The request is not gzip, as it says it is.", "Send it again.");
  }
}
