import { spawn, type ChildProcess } from "node:child_process";
import { endProcessGroup } from "../../sources/process-group.ts";

export interface Command {
  program: string;
  args: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  input: string;
  seconds: number;
}

export interface Exit {
  status: number;
  stdout: string;
  stderr: string;
}

export interface Processes {
  /** Rejects if it cannot start, times out, floods its output or is killed. */
  run(command: Command): Promise<Exit>;
  endAll(): Promise<void>;
}

const MOST_OUTPUT = 16 * 1024 * 1024;
/** Something that a hook left in the background can hold its output open for ever. */
const DRAIN_MS = 250;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** The child processes of one runtime. Each leads its own group, so that ending it ends all that it started. */
export function createProcesses(): Processes {
  const running = new Map<ChildProcess, Promise<unknown>>();
  let ended = false;

  function run({ program, args, cwd, env, input, seconds }: Command): Promise<Exit> {
    if (ended) return Promise.reject(new Error("the runtime is closed"));
    const child = spawn(program, args, { cwd, env, detached: true });
    const timers: NodeJS.Timeout[] = [];
    const exit = new Promise<Exit>((resolve, reject) => {
      const output = { stdout: "", stderr: "" };
      const abandon = (reason: string): void => {
        endProcessGroup(child, "SIGKILL");
        reject(new Error(reason));
      };
      const finish = (status: number | null, signal: string | null): void =>
        status === null ? abandon(`it was ended by ${signal}`) : resolve({ status, ...output });

      timers.push(
        setTimeout(() => abandon(`it timed out after ${seconds} s`), Math.min(seconds * 1000, LONGEST_TIMER_MS)),
      );
      for (const name of ["stdout", "stderr"] as const) {
        child[name].setEncoding("utf8").on("data", (text: string) => {
          output[name] += text;
          if (output[name].length > MOST_OUTPUT) abandon("it wrote too much output");
        });
      }
      child.on("error", (error) => abandon(`it could not start (${error.message})`)).on("close", finish);
      child.on("exit", (status, signal) =>
        timers.push(setTimeout(() => setImmediate(finish, status, signal), DRAIN_MS).unref()),
      );
      // A hook is free not to read its input.
      child.stdin.on("error", () => {}).end(input);
    }).finally(() => {
      timers.forEach(clearTimeout);
      child.stdout.destroy();
      child.stderr.destroy();
      running.delete(child);
    });
    running.set(child, exit);
    return exit;
  }

  return {
    run,
    async endAll() {
      ended = true;
      for (const child of running.keys()) endProcessGroup(child, "SIGKILL");
      await Promise.allSettled(running.values());
    },
  };
}
