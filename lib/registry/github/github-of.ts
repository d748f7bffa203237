import { remembered } from "../../format/remembered.ts";
import { createGitHubClient, type GitHubClient } from "../../sources/github/client.ts";
import type { Registry } from "../registry.ts";

/** One for each process, so that all its jobs know of a rate limit or an outage. */
export const gitHubOf = remembered((registry: Registry): GitHubClient => createGitHubClient(registry.github));
