// The SDK's own stdio transport ends only the process that it started, and most servers run under a launcher.
import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { once } from "node:events";
import { errorMessage } from "../../../format/errors.ts";
import type { Launch, Processes } from "../../runtime/processes.ts";
import { ReadBuffer, serializeMessage, type Transport } from "../../vendor/mcp-sdk.ts";
import { watchWorker } from "../common/worker.ts";

/** `lastWords` says why the server has ended, if it has. */
export function childTransport(
  launch: Launch,
  processes: Processes,
): Transport & { lastWords: () => string | undefined } {
  const buffer = new ReadBuffer();
  let child: ChildProcessWithoutNullStreams | undefined;
  let ending: string | undefined;

  function receive(chunk: Buffer): void {
    try {
      buffer.append(chunk);
    } catch (error) {
      ending = errorMessage(error);
      return void transport.close();
    }
    for (;;) {
      try {
        const message = buffer.readMessage();
        if (message === null) return;
        transport.onmessage?.(message);
      } catch {
        // Servers print banners too.
      }
    }
  }

  const transport: ReturnType<typeof childTransport> = {
    lastWords: () => ending,
    async start() {
      const started = (child = processes.start(launch));
      watchWorker(started, (why) => {
        ending ??= why;
        void processes.end(started, "at-once");
        transport.onclose?.();
      });
      started.stdout.on("data", receive);
      await once(started, "spawn");
    },
    send: (message) => Promise.resolve(void child?.stdin.write(serializeMessage(message))),
    close: async () => child && processes.end(child, "gently"),
  };
  return transport;
}
