// What is checked of a request before its body is read.
import type { HonoRequest } from "hono";
import { PlugportError } from "../format/errors.ts";
import { requireReader, requireScope, requireSession } from "../registry/access.ts";
import type { Context } from "../registry/registry.ts";
import type { Route } from "./route.ts";

export function requireAccess(context: Context, { access }: Route): void {
  if (access === "open") return;
  requireReader(context);
  if (access === "session") requireSession(context.viewer);
  else if (access) requireScope(context.viewer, access);
}

/**
 * A browser sends its cookies along with another site's request, and says where that came from. Another port of this
 * host counts as another site. A request that says nothing is not a browser's.
 */
export function refuseCrossSite({ registry, viewer }: Context, request: HonoRequest): void {
  if (viewer.by === "token") return;
  const [site, origin] = [request.header("sec-fetch-site"), request.header("origin")];
  const ownHosts = [request.url, registry.url].map((url) => new URL(url).host);
  if (site ? site === "same-origin" : origin === undefined || ownHosts.includes(URL.parse(origin)?.host ?? "")) return;
  throw new PlugportError(
    "cross-site",
    "A page of another site may not change anything here.",
    "Use this registry's own pages, or a token.",
  );
}
