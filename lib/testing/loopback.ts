import { spawn } from "node:child_process";
import { createServer, type RequestListener } from "node:http";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { listen } from "../server/listen.ts";

export async function serveOnLoopback(listener: RequestListener) {
  const server = createServer(listener);
  const stop = () => server.close().closeAllConnections();
  onTestFinished(stop);
  return { url: `http://127.0.0.1:${await listen(server, "127.0.0.1", 0)}`, stop };
}

/** A real smart-HTTP git server, at an address with no .git ending. Change `access` to ask for a login, hang or fail. */
export async function serveGit(repository: string, access: { login?: string; hang?: boolean; failures?: number } = {}) {
  const { url, stop } = await serveOnLoopback((request, response) => {
    if (access.hang) return;
    if (access.failures) {
      access.failures--;
      response.writeHead(503).end();
      return;
    }
    if (access.login && request.headers.authorization !== `Basic ${btoa(access.login)}`) {
      response.writeHead(401, { "www-authenticate": 'Basic realm="git"' }).end();
      return;
    }
    const { pathname, search } = new URL(request.url ?? "", "http://127.0.0.1");
    const env = {
      ...process.env,
      GIT_PROJECT_ROOT: repository,
      GIT_HTTP_EXPORT_ALL: "1",
      GIT_PROTOCOL: String(request.headers["git-protocol"] ?? ""),
      PATH_INFO: pathname.replace("/org/_git/repo", "/.git"),
      QUERY_STRING: search.slice(1),
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers["content-type"],
      HTTP_CONTENT_ENCODING: request.headers["content-encoding"],
    };
    const backend = spawn("git", ["http-backend"], { env });
    request.pipe(backend.stdin.on("error", () => {}));
    void buffer(backend.stdout).then((output) => {
      const end = output.indexOf("\r\n\r\n");
      const headers = Object.fromEntries(
        output
          .toString("latin1", 0, end)
          .split("\r\n")
          .map((line) => line.split(": ")),
      );
      response.writeHead(Number.parseInt(headers.Status ?? "200"), headers).end(output.subarray(end + 4));
    });
  });
  return { url: `${url}/org/_git/repo`, access, stop };
}
