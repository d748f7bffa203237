import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import next from "next";
import { listen } from "./listen.ts";
import { KEY_HEADER } from "./proxy-pages.ts";

process.on("disconnect", () => process.exit(0));
if (!process.connected) process.exit(0);

const server = createServer();
// The main process keeps its connections open, and would race with a timeout here.
server.keepAliveTimeout = 0;
const port = await listen(server, "127.0.0.1", 0);
const pages = next({ dev: false, dir: process.cwd(), hostname: "127.0.0.1", port });
await pages.prepare();
const handle = pages.getRequestHandler();
// Only the main process may ask, since it is the one that checks a request's host name.
const key = randomUUID();
server.on("request", (request, response) => {
  if (request.headers[KEY_HEADER] === key) void handle(request, response);
  else response.writeHead(421).end();
});
process.send?.(`${port} ${key}`);
