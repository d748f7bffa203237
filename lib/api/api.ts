import { buffer } from "node:stream/consumers";
import { Hono, type HonoRequest } from "hono";
import { PlugportError } from "../format/errors.ts";
import { parseJson } from "../format/json/parse-json.ts";
import { enforceLimit, withinLimit } from "../format/limits.ts";
import { identify, requireOperator, unknownToken } from "../registry/access.ts";
import type { Registry } from "../registry/registry.ts";
import { present } from "./present.ts";
import { problemResponse } from "./problem.ts";
import { ROUTES } from "./routes/index.ts";

export type ApiHandler = (request: Request) => Response | Promise<Response>;

const DESCRIBED = "/api/v1/openapi.json lists the routes.";

export function createApi(registry: Registry, operatorToken: string): ApiHandler {
  const app = new Hono({ strict: false });
  for (const route of ROUTES) {
    app.on(route.method, patternOf(route.path), async ({ req }) => {
      const viewer = identify(req.header("authorization"), operatorToken);
      if (!viewer) throw unknownToken();
      if (route.operatorOnly) requireOperator(viewer);
      const raw = {
        params: req.param(),
        query: route.query && withoutBlanks(req.query()),
        body: route.body && (await readBody(req)),
      };
      return present(route, await route.answerTo({ registry, viewer }, raw), viewer, req.header("if-none-match"));
    });
  }
  app.notFound(({ req }) => refuseUnknown(app, req));
  app.onError((error) => problemResponse(error));
  return (request) => app.fetch(request);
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

async function readBody(request: HonoRequest): Promise<unknown> {
  enforceLimit("requestBytes", Number(request.header("content-length")), "The request");
  const chunks = request.raw.body?.values({ preventCancel: true });
  const bytes = chunks ? await buffer(withinLimit("requestBytes", "The request")(chunks)) : Buffer.alloc(0);
  return parseJson(bytes, "The request body").value;
}

function refuseUnknown(app: Hono, { method, path }: HonoRequest): Response {
  const allowed = ["GET", "POST", "DELETE"].filter((each) => app.router.match(each, path)[0].length > 0);
  if (allowed.length === 0)
    return problemResponse(new PlugportError("route-not-found", "There is no such route.", DESCRIBED));
  const error = new PlugportError(
    "method-not-allowed",
    `This route takes ${allowed.join(" or ")}, not ${method}.`,
    DESCRIBED,
  );
  return problemResponse(error, { allow: allowed.join(", ") });
}
