import type { IncomingMessage } from "node:http";
import { json } from "node:stream/consumers";
import { hexOf } from "../format/digest.ts";
import { errorCode, errorMessage, isPlugportError, PlugportError } from "../format/errors.ts";
import { JsonNode } from "../format/json/json-node.ts";
import type { RegistryAddress } from "./registry-address.ts";

export interface RegistryClient {
  url: string;
  /** Calls a route under /api/v1. The answer's type is the caller's to check. */
  call<Answer>(
    method: "GET" | "POST" | "PATCH" | "DELETE",
    path: string,
    body?: unknown,
    patienceMs?: number,
  ): Promise<Answer>;
  archive(digest: string, plugin: string): Promise<AsyncIterable<Uint8Array>>;
}

const CONNECT_MS = 10_000;
const SILENCE_MS = 60_000;
/** What a proxy answers for a server that it cannot reach. */
const GATEWAY_FAULTS = new Set([502, 503, 504]);

/** On node:http, because loading `fetch` takes longer than a whole call to a local registry. */
export function createRegistryClient({ url, token, isLogin }: RegistryAddress): RegistryClient {
  function lost(error: unknown): never {
    throw new PlugportError(
      "registry-unreachable",
      `The registry at ${url} cannot be reached (${errorCode(error) ?? errorMessage(error)}).`,
      "Start one with `plugport serve`, or set PLUGPORT_REGISTRY to the address of another.",
    );
  }

  /** Tells a connection that broke from an answer that is wrong. */
  async function* bodyOf(response: IncomingMessage): AsyncIterable<Uint8Array> {
    try {
      yield* response;
    } catch (error) {
      lost(error);
    }
  }

  async function send(method: string, path: string, body?: unknown, patienceMs = SILENCE_MS): Promise<IncomingMessage> {
    const { request } = url.startsWith("https:") ? await import("node:https") : await import("node:http");
    const headers = {
      ...(token && { authorization: `Bearer ${token}` }),
      ...(body !== undefined && { "content-type": "application/json" }),
    };
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const outgoing = request(`${url}/api/v1${path}`, { method, headers, timeout: patienceMs }, resolve);
      outgoing.on("socket", (socket) => {
        if (socket.connecting)
          socket.setTimeout(Math.min(CONNECT_MS, patienceMs)).once("connect", () => socket.setTimeout(patienceMs));
      });
      outgoing.on("timeout", () => outgoing.destroy(new Error("no answer"))).on("error", reject);
      outgoing.end(body === undefined ? undefined : JSON.stringify(body));
    }).catch(lost);
    if ((response.statusCode ?? 0) < 300) return response;
    const problem = JsonNode.of(await json(response).catch(() => null), "");
    const [code, detail] = [problem.get("code").text, problem.get("detail").text];
    if (isLogin && code === "unauthorized" && detail)
      throw new PlugportError(
        code,
        detail,
        `It is the one that you logged in with. Run \`plugport login --registry ${url}\`, or \`logout\` to go on without.`,
      );
    if (code && detail) throw new PlugportError(code, detail, problem.get("hint").text ?? "");
    if (GATEWAY_FAULTS.has(response.statusCode ?? 0)) lost(`it answered ${response.statusCode}`);
    const { location } = response.headers;
    throw notARegistry(url, `it answered ${response.statusCode}${location ? ` and pointed to ${location}` : ""}`);
  }

  return {
    url,
    async call<Answer>(method: string, path: string, body?: unknown, patienceMs?: number): Promise<Answer> {
      const answer = await json(bodyOf(await send(method, path, body, patienceMs))).catch((error: unknown) => {
        throw isPlugportError(error) ? error : notARegistry(url, "its answer is not JSON");
      });
      // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- what the host acts on is checked by its schema
      return answer as Answer;
    },
    archive: async (digest, plugin) =>
      bodyOf(await send("GET", `/archives/${hexOf(digest)}.tar.gz?plugin=${encodeURIComponent(plugin)}`)),
  };
}

export function notARegistry(url: string, reason: string): PlugportError {
  return new PlugportError(
    "bad-registry-answer",
    `${url} does not answer as a Plugport registry: ${reason}.`,
    "Check the registry's address.",
  );
}
