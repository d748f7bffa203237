import { request as send, type IncomingMessage, type ServerResponse } from "node:http";
import { pipeline } from "node:stream";
import type { Child } from "./child.ts";

export const KEY_HEADER = "x-plugport-pages-key";
/** Next does not tell a page its own address, which a sign-in must lead back to. */
export const PATH_HEADER = "x-plugport-path";

/** Passes a request to the pages process, so that rendering never holds up the API. */
export async function proxyPages(pages: Child, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const unavailable = (): void => {
    if (response.headersSent) response.destroy();
    else
      response
        .writeHead(503, { "content-type": "text/plain", "retry-after": "2" })
        .end("The pages are restarting. Try again in a moment.\n");
  };
  // Pages only read, and this keeps every body away from Next.
  if (request.method !== "GET" && request.method !== "HEAD")
    return void response.writeHead(405, { allow: "GET, HEAD" }).end();
  try {
    const {
      "content-length": _length,
      "transfer-encoding": _encoding,
      connection: _connection,
      upgrade: _upgrade,
      ...headers
    } = request.headers;
    const [port, key] = String(await pages.ready()).split(" ");
    const target = {
      host: "127.0.0.1",
      port,
      method: request.method,
      path: request.url,
      headers: { ...headers, [KEY_HEADER]: key, [PATH_HEADER]: request.url },
    };
    send(target, (answer) => {
      const { connection: _own, "keep-alive": _keepAlive, "transfer-encoding": _chunked, ...kept } = answer.headers;
      pipeline(answer, response.writeHead(answer.statusCode ?? 502, kept), () => {});
    })
      .on("error", unavailable)
      .end();
  } catch {
    unavailable();
  }
}
