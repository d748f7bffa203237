import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { MARKETPLACE } from "./repository.ts";
import { scratch } from "./scratch.ts";

const STRICT = ["transfer.fsckObjects=true", "user.name=Test", "user.email=test@example.invalid"].flatMap((each) => [
  "-c",
  each,
]);

/** Not synchronous, since the registry that it talks to is in this process. */
export async function git(cwd: string, ...args: string[]) {
  const env = { ...process.env, GIT_TERMINAL_PROMPT: "0" };
  return (await promisify(execFile)("git", [...STRICT, ...args], { cwd, env })).stdout.trim();
}

export async function clone(url: string, ...options: string[]) {
  const path = scratch("clone-");
  await git(path, "clone", ...options, url, ".");
  const read = (file: string) => readFileSync(join(path, file), "utf8");
  return { path, read, json: (file: string) => JSON.parse(read(file)), git: (...args: string[]) => git(path, ...args) };
}

export const feedAt = async (url: string) => (await clone(url)).json(MARKETPLACE);

/** Each entry as "name@version". */
export const listedAt = async (url: string) =>
  (await feedAt(url)).plugins.map(({ name, version }) => `${name}@${version}`);

export const withToken = (url: string, token: string) => url.replace("//", `//anyone:${token}@`);
