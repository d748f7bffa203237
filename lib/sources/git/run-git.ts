import { spawn, type ChildProcessWithoutNullStreams } from "node:child_process";
import { errorCode, PlugportError } from "../../format/errors.ts";
import { LIMITS, limitError } from "../../format/limits.ts";
import { hideLogin, truncate } from "../../format/text.ts";
import { endProcessGroup } from "../process-group.ts";
import { userEnvironment, type Environment } from "./environment.ts";

export interface GitOptions {
  signal: AbortSignal;
  env?: Environment;
  input?: string;
  onStderr?: (text: string) => void;
}

/** git ran and refused. The message is what it said, without progress lines or logins. */
export class GitError extends Error {}

const STDERR_KEPT = 8192;

export function spawnGit(
  folder: string,
  args: string[],
  { signal, env = userEnvironment() }: GitOptions,
): ChildProcessWithoutNullStreams {
  signal.throwIfAborted();
  // In a session of its own, ssh has no terminal to prompt on, and git's helpers can be ended with it.
  const child = spawn("git", ["-C", folder, ...args], {
    env: { NODE_ENV: process.env.NODE_ENV, ...env },
    detached: true,
  });
  const end = (): void => endProcessGroup(child, "SIGTERM");
  signal.addEventListener("abort", end);
  child.once("close", () => signal.removeEventListener("abort", end));
  return child;
}

export function runGit(folder: string, args: string[], options: GitOptions): Promise<string> {
  return new Promise((resolve, reject) => {
    const child = spawnGit(folder, args, options);
    let [stdout, stderr] = ["", ""];
    child.stdin.on("error", () => {}).end(options.input);
    child.stdout.setEncoding("utf8").on("data", (text: string) => {
      stdout += text;
      if (stdout.length <= LIMITS.listingBytes) return;
      child.stdout.destroy();
      reject(limitError("listingBytes", "The repository"));
    });
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      stderr = (stderr + text).slice(-STDERR_KEPT);
      options.onStderr?.(text);
    });
    child.once("error", (error) => reject(errorCode(error) === "ENOENT" ? gitMissing() : error));
    child.once("close", (status) => {
      if (options.signal.aborted) reject(options.signal.reason);
      else if (status === 0) resolve(stdout);
      else reject(new GitError(complaint(stderr)));
    });
  });
}

function complaint(stderr: string): string {
  const lines = stderr
    .split(/\s*[\r\n]+/)
    .slice(Number(stderr.length === STDERR_KEPT))
    .filter((line) => line.trim() && !/\d+% \(|objects: |^remote: Total/.test(line));
  const last = lines.findIndex((line) => line.startsWith("fatal: "));
  const said = lines.slice(0, last < 0 ? undefined : last + 1).map((line) => line.replace(/^(fatal|error): /, ""));
  return truncate(hideLogin(said.join("; ")), 500).replace(/\.$/, "");
}

function gitMissing(): PlugportError {
  return new PlugportError(
    "git-missing",
    "git is not installed.",
    "Install git 2.36 or later, and put it on the PATH.",
  );
}
