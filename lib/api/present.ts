import { hash } from "node:crypto";
import { Readable } from "node:stream";
import type { Viewer } from "../registry/registry.ts";
import { Download, isWrite, type Route } from "./route.ts";

/** Nothing is cached without asking again, because access can be withdrawn and the current release can change. */
export async function present(
  route: Route,
  answer: unknown,
  viewer: Viewer,
  ifNoneMatch: string | undefined,
): Promise<Response> {
  if (answer instanceof Response) return answer;
  const headers: Record<string, string> = {
    "cache-control": isWrite(route) ? "no-store" : viewer.role === "anonymous" ? "no-cache" : "private, no-cache",
    vary: "Authorization, Cookie",
    "x-content-type-options": "nosniff",
  };
  const isKnown = (etag: string): boolean => {
    headers.etag = etag;
    return ifNoneMatch !== undefined && (ifNoneMatch === "*" || ifNoneMatch.includes(etag.replace("W/", "")));
  };

  if (answer instanceof Download) {
    if (answer.etag !== null && isKnown(answer.etag)) return new Response(null, { status: 304, headers });
    headers["content-type"] = answer.type;
    const bytes = await answer.open();
    return new Response(bytes instanceof Readable ? webStream(bytes) : bytes, { headers });
  }
  const json = JSON.stringify(answer);
  if (route.method === "GET" && isKnown(`"${hash("sha256", json, "base64url")}"`))
    return new Response(null, { status: 304, headers });
  headers["content-type"] = "application/json";
  return new Response(json, { status: route.status ?? 200, headers });
}

/** Node 20's Readable.toWeb counts chunks where it means bytes, and so buffers a whole archive for a slow client. */
function webStream(source: Readable): ReadableStream<Uint8Array> {
  const chunks: AsyncIterator<Uint8Array, undefined> = source[Symbol.asyncIterator]();
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await chunks.next();
      if (done) controller.close();
      else controller.enqueue(value);
    },
    cancel: () => void source.destroy(),
  });
}
