import type { ChildProcess, ChildProcessWithoutNullStreams, SpawnOptionsWithoutStdio } from "node:child_process";
import { existsSync } from "node:fs";
import { endTree, hasEnded, isGroupAlive, killAtExit } from "./end-tree.ts";

export type Environment = Record<string, string | undefined>;

export interface Launch {
  program: string;
  args: string[];
  cwd: string;
  env: Environment;
}

export interface Exit {
  status: number;
  stdout: Buffer;
  stderr: Buffer;
}

export interface Processes {
  start(launch: Launch): ChildProcessWithoutNullStreams;
  /** Rejects if it cannot start, floods its output, is killed, or outlasts `limit`. */
  finish(child: ChildProcessWithoutNullStreams, limit: <T>(work: () => Promise<T>) => Promise<T>): Promise<Exit>;
  /** Takes on one that the plugin's own code started. */
  adopt(child: ChildProcess): void;
  end(child: ChildProcess, manner: "gently" | "at-once"): Promise<void>;
  endAll(): Promise<void>;
}

const MOST_OUTPUT = 16 * 1024 * 1024;
/** Something that a hook left in the background can hold its output open for ever. */
const DRAIN_MS = 250;
const WATCH_MS = 1000;

/** The child processes of one plugin. Each leads its own group, so that ending it ends all that it started. */
export function createProcesses(isOver: () => boolean): Processes {
  const living = new Map<ChildProcess, () => void>();
  const ending = new Set<Promise<void>>();

  function adopt(child: ChildProcess): void {
    if (living.has(child)) return;
    living.set(child, killAtExit(child));
    // A group outlives its leader, but once it is empty its number may go to another program.
    const watch = (): void => {
      if (living.has(child) && isGroupAlive(child)) return void setTimeout(watch, WATCH_MS).unref();
      living.get(child)?.();
      living.delete(child);
    };
    child.once("exit", watch).once("close", () => child.pid === undefined && watch());
  }

  function start({ program, args, cwd, env }: Launch): ChildProcessWithoutNullStreams {
    if (isOver()) throw new Error("its plugin was stopped");
    // Node would say that the program is missing.
    if (!existsSync(cwd)) throw new Error(`it cannot start in ${cwd}, which is not there`);
    const { spawn } = process.getBuiltinModule("node:child_process");
    // Next's types say that every environment has NODE_ENV.
    const options: SpawnOptionsWithoutStdio = { cwd, env: Object(env), detached: true };
    const child = spawn(program, args, options);
    adopt(child);
    // It is free not to read its input. With no descriptors left it has none, and reports that itself.
    child.stdin?.on("error", () => {});
    return child;
  }

  function end(child: ChildProcess, manner: "gently" | "at-once"): Promise<void> {
    const release = living.get(child);
    if (!living.delete(child)) return Promise.resolve();
    const ended = endTree(child, manner).finally(() => (release?.(), ending.delete(ended)));
    ending.add(ended);
    return ended;
  }

  async function finish(
    child: ChildProcessWithoutNullStreams,
    limit: <T>(work: () => Promise<T>) => Promise<T>,
  ): Promise<Exit> {
    const collecting = collect(child);
    collecting.catch(() => {});
    try {
      return await limit(() => collecting);
    } catch (error) {
      if (!hasEnded(child) || child.signalCode) void end(child, "at-once");
      throw error;
    } finally {
      child.stdout?.destroy();
      child.stderr?.destroy();
    }
  }

  return {
    start,
    finish,
    adopt,
    end,
    async endAll() {
      for (const child of living.keys()) void end(child, "gently");
      await Promise.all(ending);
    },
  };
}

function collect(child: ChildProcessWithoutNullStreams): Promise<Exit> {
  return new Promise((resolve, reject) => {
    const output = { stdout: new Array<Buffer>(), stderr: new Array<Buffer>() };
    let size = 0;
    let timer: NodeJS.Timeout | undefined;
    function finish(status: number | null, signal: string | null): void {
      clearTimeout(timer);
      if (status === null) reject(new Error(`it was ended by ${signal}`));
      else resolve({ status, stdout: Buffer.concat(output.stdout), stderr: Buffer.concat(output.stderr) });
    }
    child.on("error", (error) => reject(new Error(`it could not start (${error.message})`))).on("close", finish);
    child.on("exit", (status, signal) => (timer = setTimeout(() => setImmediate(finish, status, signal), DRAIN_MS)));
    for (const name of ["stdout", "stderr"] as const) {
      child[name]?.on("data", (chunk: Buffer) => {
        if ((size += chunk.length) > MOST_OUTPUT) reject(new Error("it wrote too much output"));
        else output[name].push(chunk);
      });
    }
  });
}
