// What `emit`, `run` and `mcp` share: a runtime whose plugins run in this process, and cannot get in its way.
import { errorMessage, PlugportError } from "../format/errors.ts";
import { parseJson } from "../format/json/parse-json.ts";
import type { Host, Ports, Runtime, RuntimeOptions } from "../host/index.ts";
import { interrupted, type CommonOptions } from "./command.ts";
import { offerTrust, withHost } from "./open-host.ts";
import { printFailure } from "./print-failure.ts";
import { dim, print, reserveOutput, styled } from "./terminal.ts";
import { diagnosticsView } from "./views/index-report.ts";

export interface RuntimeFlags extends CommonOptions {
  /** For one hook and for one tool, in seconds. */
  timeout?: number;
}

const TO_STDERR: Ports = {
  log: ({ plugin, level, message }) => say(`${plugin} ${level}`, message),
  ui: ({ plugin, kind, title, text }) => say(`${plugin} ${kind}`, title ? `${title}: ${text}` : text),
};

/** Runs the work, closes the runtime, and ends the process, which a plugin's timer would keep alive. */
export async function withRuntime(
  flags: RuntimeFlags,
  ports: Ports,
  work: (runtime: Runtime) => Promise<void>,
): Promise<void> {
  const flush = containPlugins(flags);
  const timeouts = { hook: flags.timeout, tool: flags.timeout };
  const said = new Set<string>();
  let isShowing = false;
  const show: RuntimeOptions["onDiagnostic"] = (diagnostic) => {
    if (!isShowing || said.has(diagnostic.message)) return;
    said.add(diagnostic.message);
    print(diagnosticsView([diagnostic], ""), process.stderr);
  };
  try {
    const runtime = await withHost(flags, (host) =>
      start(host, { ports: { ...TO_STDERR, ...ports }, timeouts, onDiagnostic: show }),
    );
    isShowing = true;
    runtime.diagnostics.forEach(show);
    const stopped = interrupted().then(() => void (process.exitCode = 1));
    await Promise.race([work(runtime).then(() => runtime.drain()), stopped]).finally(() => runtime.close());
  } catch (error) {
    printFailure(error, flags);
    process.exitCode = 1;
  }
  await flush();
}

/** Keeps standard output for the result, and a plugin's stray error from ending the command. Gives the way out. */
export function containPlugins(flags: CommonOptions): () => Promise<void> {
  const output = reserveOutput();
  const stray = (error: unknown): void =>
    print(
      [[styled("yellow", "warning"), ` A plugin's code failed outside any hook: ${errorMessage(error)}`]],
      process.stderr,
    );
  // Once its reader has gone, reporting that it cannot be written to would never end.
  process.stderr.on("error", () => {});
  process.on("unhandledRejection", stray).on("uncaughtException", stray);
  // Exiting with 0 and no verdict could pass for approval.
  let isDone = false;
  process.on("exit", () => {
    if (isDone) return;
    printFailure(
      new PlugportError(
        "ended-early",
        "A plugin's code ended the process.",
        "Find it with `plugport doctor --runtime`, and disable it.",
      ),
      flags,
    );
    process.exitCode = 1;
  });
  return async () => {
    for (const stream of [output, process.stderr]) await new Promise((resolve) => stream.write("", resolve));
    isDone = true;
    process.off("unhandledRejection", stray).off("uncaughtException", stray);
    // It fires only if something else is keeping the process alive.
    setTimeout(() => process.exit(), 0).unref();
  };
}

/** `--data`, where `-` stands for standard input. */
export async function readData(data: string): Promise<unknown> {
  const bytes = data === "-" ? Buffer.concat(await process.stdin.toArray()) : Buffer.from(data);
  return parseJson(bytes, "--data").value;
}

async function start(host: Host, options: RuntimeOptions): Promise<Runtime> {
  const runtime = await host.start(options);
  if (runtime.diagnostics.some(({ code }) => code === "project-untrusted") && (await offerTrust(host)))
    await runtime.refresh();
  return runtime;
}

function say(who: string, text: string): void {
  print(
    text.split("\n").map((line) => [dim(`${who}: `), line]),
    process.stderr,
  );
}
