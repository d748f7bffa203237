import { fork, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { PlugportError } from "../format/errors.ts";
import type { Config } from "./config.ts";

export interface Child {
  /** The first message of the process that is running now, which it sends once it is ready. */
  ready(): Promise<unknown>;
  wake(): void;
  stop(): Promise<void>;
}

const RESTART_MS = 1000;
const GRACE_MS = 3000;

/** Keeps one of the server's helper processes running. Each ends by itself when its channel to us closes. */
export function startChild(name: "pages" | "indexer", config: Config): Child {
  let child: ChildProcess;
  let ready: Promise<unknown>;
  let restart: NodeJS.Timeout | undefined;
  let stopping = false;

  function start(): void {
    child = fork(join(config.packageRoot, "dist", `${name}.js`), {
      cwd: config.packageRoot,
      env: {
        ...process.env,
        NODE_ENV: "production",
        NEXT_TELEMETRY_DISABLED: "1",
        PLUGPORT_DATA: config.dataFolder,
        PLUGPORT_SUPERVISED: "1",
      },
      // Standard output is the command's own, and may be JSON.
      stdio: ["ignore", "ignore", "inherit", "ipc"],
      execArgv: [],
    });
    ready = new Promise((resolve, reject) => {
      const failed = (): void =>
        reject(new PlugportError("start-failed", `The ${name} process did not start.`, "Its own error is above."));
      child.once("message", resolve).on("error", failed).once("exit", failed);
    });
    ready.catch(() => {});
    child.once("exit", () => {
      if (!stopping) restart = setTimeout(start, RESTART_MS);
    });
  }

  start();
  return {
    ready: () => ready,
    wake() {
      if (child.connected) child.send("wake");
    },
    async stop() {
      stopping = true;
      clearTimeout(restart);
      if (child.exitCode !== null || child.signalCode !== null) return;
      const force = setTimeout(() => child.kill("SIGKILL"), GRACE_MS);
      child.kill("SIGTERM");
      await once(child, "exit");
      clearTimeout(force);
    },
  };
}
