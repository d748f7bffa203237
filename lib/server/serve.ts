import { createServer } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { createApi } from "../api/api.ts";
import { PlugportError } from "../format/errors.ts";
import { inviteFirstOperator } from "../registry/accounts/invitations.ts";
import { indexBuiltin } from "../registry/marketplaces/index-builtin.ts";
import { startChild } from "./child.ts";
import { clientAddress } from "./client-address.ts";
import { readConfig } from "./config.ts";
import { allowedHosts, localUrl } from "./hosts.ts";
import { listen } from "./listen.ts";
import { closeRegistry, openRegistry } from "./open-registry.ts";
import { proxyPages } from "./proxy-pages.ts";

export interface ServeOptions {
  packageRoot: string;
  host: string;
  port: number;
  data?: string;
  /** Called once the address is known, before any request is answered. */
  onListening(url: string, operatorToken: string): void;
}

export interface RunningServer {
  url: string;
  publicUrl: string | null;
  dataFolder: string;
  operatorToken: string;
  /** The one-time link that makes the operator's account, until there is one. */
  setupUrl: string | null;
  close(): Promise<void>;
}

const API_PATH = /^\/(api|feeds|healthz)([/?]|$)/;
const WRONG_HOST = "This registry answers only at its own address. To serve it under another name, set PLUGPORT_URL.\n";

/** This process answers the API. Pages and indexing each get a process of their own, so that neither can slow it. */
export async function serve(options: ServeOptions): Promise<RunningServer> {
  const config = readConfig(options.packageRoot, options.data);
  const server = createServer();
  const cleanUps: (() => Promise<unknown> | void)[] = [];
  const close = async (): Promise<void> => {
    server.close();
    server.closeAllConnections();
    for (const cleanUp of cleanUps.splice(0).toReversed()) await cleanUp();
  };

  try {
    const url = localUrl(options.host, await listen(server, options.host, options.port));
    let wakeIndexer: (() => void) | undefined;
    const registry = openRegistry(config, { localUrl: url, onJobQueued: () => wakeIndexer?.() });
    const { publicUrl, operatorToken } = registry;
    cleanUps.push(() => closeRegistry(registry));
    options.onListening(url, operatorToken);

    const pages = startChild("pages", config);
    cleanUps.push(() => pages.stop());
    const builtin = indexBuiltin(registry);
    const answer = createApi(registry);
    const api = getRequestListener((request, { incoming: { socket } }) =>
      answer(request, () =>
        clientAddress(socket.remoteAddress ?? "", request.headers.get("x-forwarded-for"), publicUrl !== null),
      ),
    );
    const isAllowed = allowedHosts(options.host, publicUrl);
    // A request that arrives while we start waits, so that none sees a registry without its bundled marketplace.
    const started = builtin.catch(() => {});
    server.on("request", (request, response) => {
      if (!isAllowed(request.headers.host)) response.writeHead(421, { "content-type": "text/plain" }).end(WRONG_HOST);
      else
        void started.then(() =>
          API_PATH.test(request.url ?? "") ? api(request, response) : proxyPages(pages, request, response),
        );
    });

    const failure = (await builtin)?.error;
    if (failure)
      throw new PlugportError(failure.code, `The bundled marketplace cannot be read. ${failure.message}`, failure.hint);
    const indexer = startChild("indexer", config);
    cleanUps.push(() => indexer.stop());
    wakeIndexer = () => indexer.wake();
    await Promise.all([pages.ready(), indexer.ready()]);
    const setup = await inviteFirstOperator(registry);
    return {
      url,
      publicUrl,
      dataFolder: config.dataFolder,
      operatorToken,
      setupUrl: setup && registry.url + setup,
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}
