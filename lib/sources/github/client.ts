// GitHub's API gives ids, facts, permissions and search. Content always comes by git.
import type { Octokit } from "octokit";
import { errorMessage, PlugportError } from "../../format/errors.ts";
import { JsonNode } from "../../format/json/json-node.ts";

export interface GitHubSettings {
  /** Where its repositories are: https://github.com, or an Enterprise server. */
  url: string;
  /** Null when the API is not to be used. */
  apiUrl: string | null;
  token: string | null;
}

/** GitHub has separate limits for these. */
type Resource = "core" | "search";

export interface GitHubClient {
  /** Null for what is not there, and `unchanged` for a 304. `token` is a user's, in place of the registry's. */
  call: <T>(
    request: (octokit: Octokit) => Promise<T>,
    options?: { resource?: Resource; token?: string },
  ) => Promise<T | null | "unchanged">;
  /** Whether half of the rate limit is left, which is kept for the checks that cannot wait. */
  hasSpareCalls: () => boolean;
  requireSpareCalls: () => void;
}

/** It is worth asking again at `until`. */
export class Postponed extends PlugportError {
  constructor(
    code: string,
    message: string,
    hint: string,
    readonly until: number,
  ) {
    super(code, message, hint);
  }
}

const OUTAGE_MS = 60_000;
const LEAST_WAIT_MS = 60_000;
/** An empty repository answers 409, and one that was taken down 451. */
const NOT_THERE = new Set([404, 409, 410, 451]);

export function createGitHubClient({ apiUrl, token: ownToken }: GitHubSettings): GitHubClient {
  const limitedUntil: Record<Resource, number> = { core: 0, search: 0 };
  let outage: Postponed | undefined;
  let hasWarned = false;
  let sparedUntil = 0;

  const call: GitHubClient["call"] = async (request, { resource = "core", token } = {}) => {
    if (apiUrl === null) throw absent("it is switched off");
    if (outage && outage.until > Date.now()) throw outage;
    if (!token && limitedUntil[resource] > Date.now()) throw rateLimited(limitedUntil[resource]);
    // Loaded on demand, since it is large.
    const octokit = (await import("./connect.ts")).connect(apiUrl, token ?? ownToken, (headers) => {
      const [left, limit, reset] = ["remaining", "limit", "reset"].map((name) => headers.get(`x-ratelimit-${name}`));
      if (token || !left) return;
      if (left === "0") limitedUntil[resource] = Number(reset) * 1000;
      if (resource === "core") sparedUntil = Number(left) < Number(limit) / 2 ? Number(reset) * 1000 : 0;
    });
    try {
      return await request(octokit);
    } catch (error) {
      const response = JsonNode.of(error, "").get("response");
      const status = Number(response.get("status").value ?? 0);
      if (status === 304) return "unchanged";
      if (NOT_THERE.has(status)) return null;
      const until = limitEnd(status, response);
      if (until !== null && !token) limitedUntil[resource] = until;
      if (until !== null) throw rateLimited(until);
      if (status === 401 && !token && !hasWarned)
        console.error("GitHub refuses PLUGPORT_GITHUB_TOKEN, so no repository is checked.");
      hasWarned ||= status === 401 && !token;
      if (status >= 400 && status < 500) throw refused(status, response, token === undefined);
      outage = absent(status ? `it answered ${status}` : errorMessage(error));
      throw outage;
    }
  };
  return {
    call,
    hasSpareCalls: () => apiUrl !== null && sparedUntil < Date.now(),
    requireSpareCalls() {
      if (sparedUntil > Date.now()) throw rateLimited(sparedUntil);
    },
  };
}

/** In the order that GitHub asks for. Null if the answer is not about a rate limit. */
function limitEnd(status: number, response: JsonNode): number | null {
  if (status !== 403 && status !== 429) return null;
  const header = (name: string): string | null => response.get("headers").get(name).text;
  if (header("retry-after")) return Date.now() + Number(header("retry-after")) * 1000;
  if (header("x-ratelimit-remaining") === "0")
    return Math.max(Number(header("x-ratelimit-reset")) * 1000, Date.now() + 1000);
  return status === 429 || /rate limit/i.test(messageOf(response)) ? Date.now() + LEAST_WAIT_MS : null;
}

function messageOf(response: JsonNode): string {
  return response.get("data").get("message").text ?? "";
}

function rateLimited(until: number): Postponed {
  return new Postponed(
    "github-rate-limited",
    `GitHub's API takes no more calls until ${new Date(until).toISOString().slice(11, 19)} UTC.`,
    "It is tried again by itself. The operator can raise the limit with PLUGPORT_GITHUB_TOKEN.",
    until,
  );
}

function absent(why: string): Postponed {
  const hint = "Try again, or check PLUGPORT_GITHUB_API_URL.";
  return new Postponed("github-absent", `GitHub's API cannot be reached: ${why}.`, hint, Date.now() + OUTAGE_MS);
}

function refused(status: number, response: JsonNode, isOwnToken: boolean): PlugportError {
  const hint = isOwnToken ? "Check PLUGPORT_GITHUB_TOKEN, and what was asked for." : "Sign in with GitHub again.";
  return new PlugportError("github-refused", `GitHub answered ${status}: ${messageOf(response)}`, hint);
}
