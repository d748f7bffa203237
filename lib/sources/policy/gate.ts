// git opens its own connections and follows redirects by itself, so the only place to check each of them is a proxy.
// Behind another proxy, the gate checks a name's addresses but cannot choose the one that is connected to.
import type { lookup } from "node:dns";
import { Agent } from "node:http";
import { isIP, type LookupFunction } from "node:net";
import { RequestError, Server } from "proxy-chain";
import { errorCode, isPlugportError } from "../../format/errors.ts";
import { RemoteError } from "../retry.ts";
import { allowedAddresses, isNamedHost, type SourcePolicy } from "./source-policy.ts";

/**
 * Runs an action that must send all its requests to the given proxy address. Each connection goes to an address that
 * was checked for that very connection. `onward` names the proxy that this machine uses for a URL, if any.
 */
export async function throughGate<T>(
  policy: SourcePolicy,
  onward: (url: string) => string,
  action: (proxy: string) => Promise<T>,
): Promise<T> {
  let refusal: Error | undefined;
  const gate = new Server({
    host: "127.0.0.1",
    port: 0,
    async prepareRequestFunction({ hostname, port, isHttp }) {
      const endpoint = { protocol: isHttp ? "http:" : "https:", hostname: hostname.toLowerCase(), port };
      try {
        const proxy = onward(`${endpoint.protocol}//${hostname}:${port}`);
        // Where only the proxy can look names up, named hosts still work.
        const addresses = proxy && isNamedHost(policy, endpoint) ? [] : await allowedAddresses(policy, endpoint);
        if (proxy) return { upstreamProxyUrl: proxy.includes("://") ? proxy : `http://${proxy}` };
        // An agent of its own, so that no connection is reused under another policy.
        return { dnsLookup: answering(addresses), httpAgent: new Agent() };
      } catch (error) {
        refusal = isPlugportError(error)
          ? error
          : new RemoteError(`its server's name cannot be looked up (${errorCode(error)})`, "other");
        throw new RequestError("Refused", 403);
      }
    },
  });
  await gate.listen();
  try {
    return await action(`http://127.0.0.1:${gate.port}`);
  } catch (error) {
    throw refusal ?? error;
  } finally {
    await gate.close(true);
  }
}

function answering(addresses: string[]): typeof lookup {
  const found = addresses.map((address) => ({ address, family: isIP(address) }));
  const answer: LookupFunction = (_hostname, { all }, callback) =>
    process.nextTick(() => (all ? callback(null, found) : callback(null, found[0]?.address ?? "", found[0]?.family)));
  // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- sockets call only this form of dns.lookup
  return answer as typeof lookup;
}
