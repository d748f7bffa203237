// One plugin's Python process. It takes one call at a time, and is started again after it has died or been stopped.
import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { join } from "node:path";
import { PlugportError } from "../../../format/errors.ts";
import { JsonNode } from "../../../format/json/json-node.ts";
import type { JsonObject } from "../../../format/model.ts";
import { sharedEnvironment } from "../../../sources/own-secrets.ts";
import type { Placed, Services } from "../../runtime/adapter.ts";
import { settingsAsVariables } from "../common/settings.ts";
import { watchWorker } from "../common/worker.ts";

export interface Python {
  /** What the bridge found for the plugin's entries. */
  loaded: JsonNode;
  /** Its time begins when its turn does. */
  call(request: JsonObject, seconds: number, signal?: AbortSignal): Promise<JsonNode>;
}

interface Worker {
  child: ChildProcessWithoutNullStreams;
  waiting?: { resolve(answer: string): void; reject(error: Error): void };
}

/** Begins each answer, since a wrapper of Python's may print before the bridge has taken the output over. */
const MARK = "\u0001plugport\u0001";

export async function startPython(
  { project, timeouts, options }: Services,
  placed: Placed,
  entries: JsonObject,
): Promise<Python> {
  const { id, root, settings, lifetime } = placed;
  let worker: Worker | undefined;
  let turn: Promise<unknown> = Promise.resolve();

  function spawn(): Worker {
    const env = {
      ...sharedEnvironment(),
      ...settingsAsVariables(settings),
      PYTHONIOENCODING: "utf-8:backslashreplace",
    };
    // With -B it writes no bytecode into the store or the project.
    const args = ["-B", "-u", join(import.meta.dirname, "python/bridge.py")];
    const started: Worker = { child: lifetime.processes.start({ program: "python3", args, cwd: project, env }) };
    const { child } = started;
    watchWorker(child, (why) => {
      if (worker === started) worker = undefined;
      void lifetime.processes.end(child, "at-once");
      started.waiting?.reject(
        child.pid === undefined && why.includes("ENOENT")
          ? pythonMissing(id)
          : new Error(`its Python process ended, as ${why}`),
      );
    });
    // Not readline, which would also give the half of a line that a process had written when it was ended.
    let partial: string[] = [];
    child.stdout.setEncoding("utf8").on("data", (text: string) => {
      const [first = "", ...others] = text.split("\n");
      partial.push(first);
      for (const next of others) {
        const [, answer] = partial.join("").split(MARK);
        partial = [next];
        if (answer !== undefined) started.waiting?.resolve(answer);
      }
    });
    child.stderr.on(
      "data",
      (text: string) => text.trim() && options.ports?.log?.({ plugin: id, level: "info", message: text.trimEnd() }),
    );
    return started;
  }

  async function exchange(own: Worker, request: JsonObject, seconds: number, signal?: AbortSignal): Promise<JsonNode> {
    const line = `${JSON.stringify(request)}\n`;
    const cancel = (): void => own.waiting?.reject(new Error("it was cancelled"));
    signal?.addEventListener("abort", cancel);
    const send = (): Promise<string> =>
      new Promise((resolve, reject) => {
        own.waiting = { resolve, reject };
        own.child.stdin.write(line);
      });
    let answer: JsonNode;
    try {
      answer = JsonNode.of(JSON.parse(await lifetime.within(seconds, send)), "");
    } catch (error) {
      // Nothing else can stop a handler that is still at work.
      worker = undefined;
      void lifetime.processes.end(own.child, "at-once");
      throw error;
    } finally {
      signal?.removeEventListener("abort", cancel);
    }
    if (answer.get("error").exists) throw new Error(answer.get("error").text ?? "");
    return answer.get("value");
  }

  async function restart(): Promise<{ own: Worker; loaded: JsonNode }> {
    const own = spawn();
    try {
      const loaded = await exchange(own, { op: "load", root, ...entries }, timeouts.start);
      worker = own;
      return { own, loaded };
    } catch (error) {
      void lifetime.processes.end(own.child, "at-once");
      throw error;
    }
  }

  return {
    loaded: (await restart()).loaded,
    call(request, seconds, signal) {
      const result = turn.then(async () => {
        signal?.throwIfAborted();
        return exchange(worker ?? (await restart()).own, request, seconds, signal);
      });
      turn = result.catch(() => {});
      return result;
    },
  };
}

function pythonMissing(id: string): PlugportError {
  return new PlugportError(
    "program-missing",
    `${id} has Python handlers, and python3 is not on the PATH.`,
    "Install Python 3.9 or later.",
  );
}
