import { buffer } from "node:stream/consumers";
import { Hono, type HonoRequest } from "hono";
import { PlugportError } from "../format/errors.ts";
import { parseJson } from "../format/json/parse-json.ts";
import { enforceLimit, withinLimit } from "../format/limits.ts";
import { isOperator } from "../registry/access.ts";
import { identify } from "../registry/accounts/identify.ts";
import type { Registry } from "../registry/registry.ts";
import { refuseCrossSite, requireAccess } from "./guards.ts";
import { present } from "./present.ts";
import { gitProblemResponse, problemResponse } from "./problem.ts";
import { createLimiter } from "./rate-limits.ts";
import { isWrite, METHODS, type Exchange, type Route } from "./route.ts";
import { ROUTES } from "./routes/index.ts";

/** `client` names whom a rate limit counts when nobody is signed in. */
export type ApiHandler = (request: Request, client?: () => string) => Response | Promise<Response>;

const DESCRIBED = "/api/v1/openapi.json lists the routes.";

export function createApi(registry: Registry): ApiHandler {
  const app = new Hono<{ Bindings: { client: () => string } }>({ strict: false });
  const limit = createLimiter();

  async function respond(route: Route, req: HonoRequest<string>, client: () => string): Promise<Response> {
    const rate = route.rate ?? (isWrite(route) ? "write" : null);
    const { viewer, noteUse } = await identify(registry, (name) => req.header(name), route.isForGit);
    const context = { registry, viewer };
    if (isWrite(route)) refuseCrossSite(context, req);
    requireAccess(context, route);
    if (rate && !isOperator(viewer)) await limit(rate, viewer.userId ?? client());
    const exchange: Exchange = {
      request: req.raw,
      cookies: [],
      bytes: () => readBytes(req),
      client,
      limit,
      urlOf: (path) => (registry.publicUrl ?? new URL(req.url).origin) + path,
    };
    const answer = await route.answerTo(context, {
      params: req.param(),
      query: route.query && withoutBlanks(req.query()),
      body: route.body && parseJson(await readBytes(req), "The request body").value,
      exchange,
    });
    noteUse?.();
    const response = await present(route, answer, viewer, req.header("if-none-match"));
    for (const cookie of exchange.cookies) response.headers.append("set-cookie", cookie);
    return response;
  }

  for (const route of ROUTES)
    app.on(route.method, patternOf(route.path), ({ req, env }) =>
      respond(route, req, env.client).catch(route.isForGit ? gitProblemResponse : problemResponse),
    );
  app.notFound(({ req }) => refuseUnknown(app, req));
  app.onError((error) => problemResponse(error));
  return (request, client = () => "") => app.fetch(request, { client });
}

/** Hono's parameters span a whole segment, so one that has an ending takes it along. */
function patternOf(path: string): string {
  return path.replaceAll(
    /\{(\w+)\}([^/]*)/g,
    (_, name: string, ending: string) => `:${name}${ending && `{[^/]+${ending.replaceAll(".", "\\.")}}`}`,
  );
}

function withoutBlanks(query: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(query).filter(([, value]) => value !== ""));
}

async function readBytes(request: HonoRequest): Promise<Uint8Array> {
  enforceLimit("requestBytes", Number(request.header("content-length")), "The request");
  const chunks = request.raw.body?.values({ preventCancel: true });
  return chunks ? buffer(withinLimit("requestBytes", "The request")(chunks)) : Buffer.alloc(0);
}

function refuseUnknown(app: Pick<Hono, "router">, { method, path }: HonoRequest): Response {
  const allowed = METHODS.filter((each) => app.router.match(each, path)[0].length > 0);
  if (allowed.length === 0)
    return problemResponse(new PlugportError("route-not-found", "There is no such route.", DESCRIBED));
  const error = new PlugportError(
    "method-not-allowed",
    `This route takes ${allowed.join(" or ")}, not ${method}.`,
    DESCRIBED,
  );
  return problemResponse(error, { allow: allowed.join(", ") });
}
