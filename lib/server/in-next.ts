import { createApi, type ApiHandler } from "../api/api.ts";
import { inviteFirstOperator } from "../registry/accounts/invitations.ts";
import { startWorker, type Worker } from "../registry/jobs/worker.ts";
import { indexBuiltin } from "../registry/marketplaces/index-builtin.ts";
import type { Registry } from "../registry/registry.ts";
import { readConfig } from "./config.ts";
import { openRegistry } from "./open-registry.ts";

export interface NextServices {
  registry: Registry;
  api: ApiHandler;
}

declare global {
  /** Next loads this module once per bundle and once per edit, and all of them must share one database. */
  var plugportServices: Promise<NextServices> | undefined;
}

/** The registry as Next sees it. Without `plugport serve` above it, as in `next dev`, it also runs the jobs. */
export function nextServices(): Promise<NextServices> {
  return (globalThis.plugportServices ??= open());
}

async function open(): Promise<NextServices> {
  const config = readConfig(process.cwd());
  let worker: Worker | undefined;
  const registry = openRegistry(config, { onJobQueued: () => worker?.wake() });
  if (!process.env.PLUGPORT_SUPERVISED) {
    await indexBuiltin(registry);
    worker = startWorker(registry);
    const setup = await inviteFirstOperator(registry);
    if (setup) console.log(`Make the operator's account at ${registry.url}${setup}`);
  }
  return { registry, api: createApi(registry) };
}
