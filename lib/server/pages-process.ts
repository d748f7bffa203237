import { createServer } from "node:http";
import next from "next";
import { listen } from "./listen.ts";

process.on("disconnect", () => process.exit(0));
if (!process.connected) process.exit(0);

const server = createServer();
// The main process keeps its connections open, and would race with a timeout here.
server.keepAliveTimeout = 0;
const port = await listen(server, "127.0.0.1", 0);
const pages = next({ dev: false, dir: process.cwd(), hostname: "127.0.0.1", port });
await pages.prepare();
const handle = pages.getRequestHandler();
server.on("request", (request, response) => void handle(request, response));
process.send?.(port);
