import { startWorker } from "../registry/jobs/worker.ts";
import { readConfig } from "./config.ts";
import { openRegistry } from "./open-registry.ts";

const registry = openRegistry(readConfig(process.cwd()));
const worker = startWorker(registry);
let stopped: Promise<void> | undefined;

async function stop(): Promise<void> {
  await worker.stop();
  await registry.db.close();
  process.exit(0);
}

process.on("message", () => worker.wake());
for (const event of ["disconnect", "SIGINT", "SIGTERM", "SIGHUP"]) process.on(event, () => void (stopped ??= stop()));
if (process.connected) process.send?.("ready");
else await stop();
