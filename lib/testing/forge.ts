import { spawn } from "node:child_process";
import type { RequestListener } from "node:http";
import { buffer } from "node:stream/consumers";

export interface Access {
  login?: string;
  hang?: boolean;
  failures?: number;
  redirect?: string;
  /** Speaks only git's first protocol, which sends no commit that a ref does not name. */
  isOld?: boolean;
}

/** A real smart-HTTP git server. `requests` holds each one's method and repository, and "login" if it came with one. */
export function createForge() {
  const hosted = new Map<string, { repository: string; access: Access }>();
  const requests: string[] = [];
  const traffic = { bytes: 0 };
  const listener: RequestListener = (request, response) => {
    const { pathname, search } = new URL(request.url ?? "", "http://127.0.0.1");
    const [, name = "", route = ""] = /^\/(.*?)(?:\.git)?(\/info\/refs|\/git-upload-pack)?$/.exec(pathname) ?? [];
    requests.push(`${request.method} ${name}${request.headers.authorization ? " login" : ""}`);
    const { repository, access } = hosted.get(name) ?? {};
    if (!access) return void response.writeHead(404).end();
    if (access.hang) return;
    if (access.redirect) return void response.writeHead(302, { location: access.redirect + route + search }).end();
    if (access.failures) {
      access.failures--;
      response.writeHead(503).end();
      return;
    }
    if (access.login && request.headers.authorization !== `Basic ${btoa(access.login)}`) {
      response.writeHead(401, { "www-authenticate": 'Basic realm="git"' }).end();
      return;
    }
    const env = {
      ...process.env,
      GIT_PROJECT_ROOT: repository,
      GIT_HTTP_EXPORT_ALL: "1",
      GIT_PROTOCOL: access.isOld ? "" : String(request.headers["git-protocol"] ?? ""),
      PATH_INFO: `/.git${route}`,
      QUERY_STRING: search.slice(1),
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers["content-type"],
      HTTP_CONTENT_ENCODING: request.headers["content-encoding"],
    };
    const backend = spawn("git", ["http-backend"], { env });
    request.pipe(backend.stdin.on("error", () => {}));
    void buffer(backend.stdout).then((output) => {
      traffic.bytes += output.length;
      const end = output.indexOf("\r\n\r\n");
      const headers = Object.fromEntries(
        output
          .toString("latin1", 0, end)
          .split("\r\n")
          .map((line) => line.split(": ")),
      );
      response.writeHead(Number.parseInt(headers.Status ?? "200"), headers).end(output.subarray(end + 4));
    });
  };
  return { listener, hosted, requests, traffic };
}
