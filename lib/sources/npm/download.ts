import { Agent, fetch, ProxyAgent } from "undici";
import { errorCode, errorMessage, isPlugportError } from "../../format/errors.ts";
import { LIMITS, limitError, withinLimit, type Limit } from "../../format/limits.ts";
import { throughGate } from "../policy/gate.ts";
import { RemoteError } from "../retry.ts";
import type { FetchContext } from "../upstream.ts";
import type { NpmRoute } from "./plan-routes.ts";

interface Download<T> {
  url: string;
  accept: string;
  limit: Limit;
  subject: string;
  /** Called afresh for each try. */
  take(chunks: AsyncIterable<Uint8Array>): Promise<T>;
}

const SILENCE_MS = 60_000;

/** Gets one file from an npm registry: within the limits, under the route's policy, and with retries. */
export function download<T>(route: NpmRoute, context: FetchContext, file: Download<T>): Promise<T> {
  const { url, accept, limit, subject } = file;
  // fetch drops it again if a redirect leads to another origin.
  const authorization = new URL(url).origin === new URL(route.registry).origin ? route.authorization : null;

  async function get(proxy: string): Promise<T> {
    const [timeouts, tls] = [{ headersTimeout: SILENCE_MS, bodyTimeout: SILENCE_MS }, { ca: route.ca }];
    // Plain http is not tunnelled, so that the gate can tell it from https.
    const dispatcher = proxy
      ? new ProxyAgent({ ...timeouts, uri: proxy, proxyTunnel: false, requestTls: tls })
      : new Agent({ ...timeouts, connect: tls });
    const deadline = AbortSignal.timeout(LIMITS.fetchSeconds * 1000);
    try {
      const { ok, status, body } = await fetch(url, {
        dispatcher,
        headers: { accept, ...(authorization && { authorization }) },
        signal: AbortSignal.any([context.signal, deadline]),
      });
      if (!ok || !body) throw refusal(status);
      return await file.take(withinLimit(limit, subject)(body));
    } catch (error) {
      context.signal.throwIfAborted();
      if (deadline.aborted) throw limitError("fetchSeconds", subject);
      if (!(error instanceof TypeError) || isPlugportError(error)) throw error;
      throw new RemoteError(
        `its registry could not be reached (${errorCode(error.cause) ?? errorMessage(error)})`,
        "silent",
      );
    } finally {
      await dispatcher.destroy();
    }
  }

  const { policy } = route;
  return context.retry(new URL(url).host, () =>
    policy ? throughGate(policy, (next) => route.proxyFor(next), get) : get(route.proxyFor(url)),
  );
}

function refusal(status: number): RemoteError {
  // The gate answers 59x for a server that it cannot reach.
  if (status >= 590) return new RemoteError("its registry could not be reached", "silent");
  const isBusy = status === 408 || status === 429 || status >= 500;
  // Registries answer 404 for a private package too.
  return new RemoteError(`its registry answered ${status}`, isBusy ? "busy" : "denied");
}
