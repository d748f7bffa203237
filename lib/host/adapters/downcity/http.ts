// The management routes, each action's own route, and an app for each plugin that is open while it is enabled.
import type { Context, MiddlewareHandler } from "hono";
import { errorMessage } from "../../../format/errors.ts";
import { isObject, JsonNode } from "../../../format/json/json-node.ts";
import type { Ports } from "../../runtime/types.ts";
import { Hono } from "../../vendor/hono.ts";
import { runAction, type Registered } from "./registry.ts";
import type { AuthPolicy, PluginActionResult, PluginPort, Values } from "./types.ts";

export interface Router {
  /** Returns the function that takes its routes away. */
  mount(registered: Registered): Promise<() => void>;
  fetch(request: Request): Promise<Response>;
}

/** These run actions, so they are protected whatever a plugin says of them. */
const MANAGEMENT = ["list", "availability", "action"].map((name) => `/api/plugins/${name}`);
const NOT_MINE = "x-plugport-unrouted";

export function createRouter(port: PluginPort, authenticator: () => Ports["authenticate"]): Router {
  const apps = new Map<Hono, Registered | null>();

  /** The policies go through the same router as the routes, so no spelling of a path reaches one and not the other. */
  function appOf(policies: AuthPolicy[], registered: Registered | null): Hono {
    const app = new Hono();
    const judged = new WeakSet<Context>();
    for (const { method, path, requireAuth, anyPermissions = [] } of policies) {
      const judge: MiddlewareHandler = async (context, next) => {
        // The first policy that matches decides.
        const isOpen = judged.has(context) || Object.is(requireAuth, false);
        judged.add(context);
        const authenticate = isOpen ? undefined : authenticator();
        const isAllowed: unknown = isOpen || (await authenticate?.(context.req.raw, anyPermissions));
        if (isAllowed === true) return next();
        return refusal(
          401,
          authenticate
            ? "The request is not authorized."
            : "The route is protected, and this host authenticates nobody.",
        );
      };
      const verb = method?.trim().toUpperCase().replace("HEAD", "GET");
      const bare = `/${path.trim().replaceAll(/^\/|\/$/g, "")}`;
      app.on(!verb || verb === "*" ? "ALL" : verb, [bare, `${bare}/`], judge);
    }
    app.notFound(() => new Response(null, { status: 404, headers: { [NOT_MINE]: "" } }));
    app.onError((error) => ("getResponse" in error ? error.getResponse() : failure(registered, error)));
    return app;
  }

  const management = appOf(
    MANAGEMENT.map((path) => ({ path, method: "*", requireAuth: true })),
    null,
  );
  management
    .get("/api/plugins/list", (context) => context.json({ success: true, plugins: port.list() }))
    .post("/api/plugins/availability", async (context) => {
      const pluginName = (await bodyOf(context)).get("pluginName").text ?? "";
      return context.json({ success: true, pluginName, availability: await port.availability(pluginName) });
    })
    .post("/api/plugins/action", async (context) => {
      const body = await bodyOf(context);
      const [plugin, action] = [body.get("pluginName").text ?? "", body.get("actionName").text ?? ""];
      return answer(await port.runAction({ plugin, action, payload: valuesOf(body.get("payload").value) }));
    });
  apps.set(management, null);

  return {
    async mount(registered) {
      const { name: pluginName, http, actions = {} } = registered.plugin;
      const served = Object.entries(actions).flatMap(([name, { api }]) =>
        api
          ? [
              {
                name,
                api,
                method: api.method?.toUpperCase() ?? "POST",
                path: api.path ?? `/api/plugins/${pluginName}/${name}`,
              },
            ]
          : [],
      );
      const closed = served.map(({ method, path }) => ({ method, path, requireAuth: true }));
      const app = appOf([...(http?.runtime?.authPolicies ?? []), ...closed], registered);
      for (const { name, api, method, path } of served) {
        app.on(method, path, async (context) => {
          const given = async (): Promise<unknown> =>
            method === "GET" ? context.req.query() : (await bodyOf(context)).value;
          return answer(
            await runAction(registered, name, valuesOf(await (api.mapInput ? api.mapInput(context) : given()))),
          );
        });
      }
      await http?.runtime?.register({ app, getContext: registered.context, pluginName });
      apps.set(app, registered);
      return () => void apps.delete(app);
    },
    async fetch(request) {
      for (const [app, registered] of apps) {
        const [routes] = app.router.match(request.method === "HEAD" ? "GET" : request.method, app.getPath(request));
        if (routes.length === 0 || registered?.isEnabled === false) continue;
        const serve = (): Response | Promise<Response> => app.fetch(request.body ? request.clone() : request);
        const response = await (registered
          ? registered.limit("tool", serve).catch((error: unknown) => failure(registered, error))
          : serve());
        if (!response.headers.has(NOT_MINE)) return response;
      }
      return refusal(404, "No plugin serves this.");
    },
  };
}

async function bodyOf(context: Context): Promise<JsonNode> {
  const text = (await context.req.text()) || "{}";
  try {
    return JsonNode.of(JSON.parse(text), "");
  } catch {
    throw Object.assign(new Error(), { getResponse: () => refusal(400, "The body is not JSON.") });
  }
}

/** The cause goes to the log, and not to the caller. */
function failure(registered: Registered | null, error: unknown): Response {
  registered?.context().logger.error(errorMessage(error));
  return refusal(500, "The route failed.");
}

function valuesOf(value: unknown): Values {
  return isObject(value) ? value : {};
}

function answer(result: PluginActionResult): Response {
  return Response.json(result, { status: result.success ? 200 : 400 });
}

function refusal(status: number, error: string): Response {
  return Response.json({ success: false, error }, { status });
}
