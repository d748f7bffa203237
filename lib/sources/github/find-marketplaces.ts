// One step of a discovery is one or a few calls, and gives the steps that follow from it.
import { posix } from "node:path";
import { errorCode, PlugportError } from "../../format/errors.ts";
import { MARKETPLACE_FILES } from "../../format/marketplace/locations.ts";
import type { DiscoveryStep } from "../../format/reports.ts";
import { quote } from "../../format/text.ts";
import type { GitHubClient } from "./client.ts";

export interface StepResult {
  /** As `owner/name`. */
  found: string[];
  next: DiscoveryStep[];
  /** Results that GitHub counted and would not give. */
  unreachable: number;
}

const PER_PAGE = 100;
const MOST_RESULTS = 1000;
/** GitHub indexes no larger file. */
const LARGEST_INDEXED = 384 * 1024;
const NOTHING: StepResult = { found: [], next: [], unreachable: 0 };

/** A marketplace.json in a repository's root is left out, since most files of that name are something else. */
export function searchSteps(words: string): DiscoveryStep[] {
  const files = MARKETPLACE_FILES.filter((file) => file.includes("/"));
  return files.map((file) => ({ file, words, sizes: [0, LARGEST_INDEXED], page: 1 }));
}

export async function takeStep(client: GitHubClient, step: DiscoveryStep): Promise<StepResult> {
  if ("file" in step) return searchCode(client, step);
  client.requireSpareCalls();
  if ("owner" in step) return listRepositories(client, step);
  // One repository that is closed to the token stops no other.
  return lookForFile(client, step.repository).catch((error: unknown) =>
    errorCode(error) === "github-refused" ? { ...NOTHING, unreachable: 1 } : Promise.reject(error),
  );
}

async function listRepositories(
  { call }: GitHubClient,
  step: Extract<DiscoveryStep, { owner: string }>,
): Promise<StepResult> {
  const { owner, isUser, page } = step;
  const paging = { page, per_page: PER_PAGE, sort: "created", direction: "asc" } as const;
  const answer = await call((octokit) =>
    isUser
      ? octokit.request("GET /users/{username}/repos", { username: owner, ...paging })
      : octokit.request("GET /orgs/{org}/repos", { org: owner, ...paging }),
  );
  if (answer === null || answer === "unchanged") {
    if (!isUser) return { ...NOTHING, next: [{ ...step, isUser: true }] };
    throw new PlugportError(
      "owner-not-found",
      `GitHub has no organisation or user ${quote(owner)}.`,
      "Check the name.",
    );
  }
  const own = answer.data.filter(({ fork, archived }) => !fork && !archived);
  const more = answer.headers.link?.includes('rel="next"') ? [{ ...step, page: page + 1 }] : [];
  return { ...NOTHING, next: [...own.map(({ full_name: repository }) => ({ repository })), ...more] };
}

async function lookForFile({ call }: GitHubClient, repository: string): Promise<StepResult> {
  const contents = async (path: string): Promise<unknown> => {
    const answer = await call((octokit) => octokit.request(`GET /repos/${repository}/contents/${path}`));
    return answer === null || answer === "unchanged" ? null : answer.data;
  };
  const root = await contents("");
  const names = new Set(Array.isArray(root) ? root.map(({ name }: { name: string }) => name) : []);
  for (const file of MARKETPLACE_FILES) {
    if (names.has(file) || (names.has(file.split("/")[0] ?? "") && (await contents(file))))
      return { ...NOTHING, found: [repository] };
  }
  return NOTHING;
}

/** A search gives only its first 1,000 results, so one that has more is split by file size until each part fits. */
async function searchCode({ call }: GitHubClient, step: Extract<DiscoveryStep, { file: string }>): Promise<StepResult> {
  const { file, words, sizes, page } = step;
  const [least, most] = sizes;
  const q = `filename:${posix.basename(file)} path:${posix.dirname(file)} size:${least}..${most} ${words}`.trim();
  const answer = await call((octokit) => octokit.request("GET /search/code", { q, page, per_page: PER_PAGE }), {
    resource: "search",
  });
  if (answer === null || answer === "unchanged") return NOTHING;
  const { total_count: total, incomplete_results: isIncomplete, items } = answer.data;
  const found = items.flatMap(({ path, repository }) =>
    path === file && !repository.private && !repository.fork ? repository.full_name : [],
  );
  if ((total > MOST_RESULTS || isIncomplete) && least < most) {
    // Most such files are small, so halving the range by ratio takes fewer calls.
    const middle = Math.min(Math.floor(Math.sqrt((least + 1) * most)), most - 1);
    const halves: [number, number][] = [
      [least, middle],
      [middle + 1, most],
    ];
    return { ...NOTHING, found, next: halves.map((half) => ({ ...step, sizes: half, page: 1 })) };
  }
  if (answer.headers.link?.includes('rel="next"') && page * PER_PAGE < MOST_RESULTS)
    return { ...NOTHING, found, next: [{ ...step, page: page + 1 }] };
  return { ...NOTHING, found, unreachable: Math.max(0, total - (page - 1) * PER_PAGE - items.length) };
}
