import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { test as base, expect } from "@playwright/test";
import { shellWord } from "../lib/format/text.ts";
import { isolatedEnvironment, removeScratch, scratch } from "../lib/testing/scratch.ts";

const consumer = process.env.E2E_CONSUMER;
export const PACKAGE_ROOT = consumer ? join(consumer, "node_modules/plugport") : process.cwd();
export const PLUGPORT = consumer ? join(consumer, "node_modules/.bin/plugport") : join(PACKAGE_ROOT, "dist/cli.js");

/** One user on one machine, with an empty home and no configuration. */
function createUser() {
  const env = isolatedEnvironment();
  const project = scratch("project-");
  const children: ChildProcess[] = [];

  function start(program: string, args: string[], { cwd = project, more = {}, hasInput = false } = {}) {
    const child = spawn(program, args, {
      cwd,
      env: { ...env, ...more },
      detached: true,
      stdio: "pipe",
    });
    if (!hasInput) child.stdin.end();
    children.push(child);
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"] as const)
      child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
    const ended = once(child, "close").then(([status]) => ({ status, ...output }));
    const printed = async (pattern: RegExp) => {
      await expect.poll(() => output.stdout + output.stderr, { timeout: 60_000, intervals: [20] }).toMatch(pattern);
      return pattern.exec(output.stdout + output.stderr)?.[0] ?? "";
    };
    return { pid: child.pid ?? 0, input: child.stdin, output, ended, printed };
  }

  const run = (...args: string[]) => start(PLUGPORT, args).ended;
  return {
    home: env.HOME,
    project,
    start,
    run,
    /** Runs it at a real terminal, and types each answer once its question has appeared. */
    async atTerminal(args: string[], answers: [question: RegExp, answer: string][] = [], more = {}) {
      const words = [PLUGPORT, ...args];
      const scriptArgs =
        process.platform === "darwin"
          ? ["-q", "/dev/null", ...words]
          : ["-qec", words.map(shellWord).join(" "), "/dev/null"];
      const session = start("script", scriptArgs, {
        hasInput: true,
        more: { TERM: "xterm", SHELL: "/bin/sh", ...more },
      });
      for (const [question, answer] of answers) {
        await session.printed(question);
        session.input.write(`${answer}\r`);
      }
      return session.ended;
    },
    async json(...args: string[]) {
      const { status, stdout, stderr } = await run(...args, "--json");
      expect(status, stderr).toBe(0);
      return JSON.parse(stdout);
    },
    /** For every command from now on. */
    set: (variables: Record<string, string>) => Object.assign(env, variables),
    async serve(...args: string[]) {
      const server = start(PLUGPORT, ["serve", "--port", "0", ...args]);
      return { ...server, url: await server.printed(/http:\/\/127\.0\.0\.1:\d+/) };
    },
    async stopAll() {
      const running = children.filter((child) => child.exitCode === null && child.signalCode === null);
      await Promise.all(running.map((child) => (child.kill(), once(child, "close"))));
    },
  };
}

export type User = ReturnType<typeof createUser>;

export const test = base.extend<{ user: User; other: User }>({
  async user({}, provide) {
    const user = createUser();
    await provide(user);
    await user.stopAll();
    removeScratch();
  },
  /** On another machine. It names `user` so that it ends first. */
  async other({ user: _user }, provide) {
    const other = createUser();
    await provide(other);
    await other.stopAll();
  },
});

export { expect };
