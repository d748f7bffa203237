import { Octokit } from "octokit";
import { EnvHttpProxyAgent, fetch as undiciFetch } from "undici";

const TIMEOUT_MS = 10_000;

const dispatcher = new EnvHttpProxyAgent();

/** Octokit's own waiting is off: a job goes back to the queue instead, and so holds no worker and outlives a restart. */
export function connect(
  baseUrl: string,
  token: string | null,
  onAnswer: (headers: Pick<Headers, "get">) => void,
): Octokit {
  async function fetch(url: string, init: object): Promise<unknown> {
    const response = await undiciFetch(url, { ...init, dispatcher, signal: AbortSignal.timeout(TIMEOUT_MS) });
    onAnswer(response.headers);
    return response;
  }
  const quiet = (): void => {};
  return new Octokit({
    baseUrl,
    auth: token ?? undefined,
    userAgent: "plugport",
    request: { fetch },
    throttle: { enabled: false },
    retry: { enabled: false },
    log: { debug: quiet, info: quiet, warn: quiet, error: quiet },
  });
}
