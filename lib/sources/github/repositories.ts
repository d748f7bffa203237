import type { RepositoryFacts } from "../../format/reports.ts";
import type { Source } from "../../format/source.ts";
import { locationOf } from "../policy/source-policy.ts";
import type { GitHubClient, GitHubSettings } from "./client.ts";

export interface Sighting {
  facts: RepositoryFacts;
  isPrivate: boolean;
  /** Whether the token's user may push to it. */
  mayPush: boolean;
  etag: string | null;
}

/** `owner/name` in lower case, or null for a source that is not on this GitHub. */
export function repositoryKey({ url }: GitHubSettings, source: Source): string | null {
  const [host, ...names] = (source.kind === "git" && locationOf(source.url)?.names) || [];
  const key = names.join("/");
  return host?.replace(/^www\./, "") === new URL(url).host && /^[\w.-]+\/[\w.-]+$/.test(key) ? key : null;
}

/** Follows a rename. With the last answer's ETag, no news costs nothing of a token's rate limit. */
export async function lookAtRepository(
  client: GitHubClient,
  key: string,
  { etag, token }: { etag?: string | null; token?: string },
): Promise<Sighting | null | "unchanged"> {
  const [owner = "", repo = ""] = key.split("/");
  const headers = etag ? { "if-none-match": etag } : {};
  const answer = await client.call(
    (octokit) => octokit.request("GET /repos/{owner}/{repo}", { owner, repo, headers }),
    {
      token,
    },
  );
  if (answer === null || answer === "unchanged") return answer;
  const { id, full_name: name, stargazers_count: stars, license, archived, permissions } = answer.data;
  const spdx = license?.spdx_id === "NOASSERTION" ? null : license?.spdx_id;
  return {
    facts: { id: Number(id), ownerId: Number(answer.data.owner.id), name, stars, license: spdx ?? null, archived },
    isPrivate: answer.data.private,
    mayPush: permissions?.push === true,
    etag: answer.headers.etag ?? null,
  };
}
