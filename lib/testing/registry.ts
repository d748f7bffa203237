import { getRequestListener } from "@hono/node-server";
import { expect, onTestFinished, vi } from "vitest";
import { jobs } from "../../db/job-schema.ts";
import { createApi } from "../api/api.ts";
import type { IndexReport } from "../format/reports.ts";
import { createHost, type HostOptions } from "../host/index.ts";
import { startWorker, type Worker } from "../registry/jobs/worker.ts";
import { readConfig } from "../server/config.ts";
import { closeRegistry, openRegistry } from "../server/open-registry.ts";
import { serveOnLoopback } from "./loopback.ts";
import { createRepository, marketplaceOf, type Files } from "./repository.ts";
import { scratch } from "./scratch.ts";

/** A real registry in this process: an SQLite file, a worker and the API on a loopback port. */
export async function startRegistry({ data = scratch("data-"), working = true, names = {}, env = {} } = {}) {
  let worker: Worker | undefined;
  const usual = { ...process.env };
  Object.assign(process.env, env);
  const config = readConfig(process.cwd(), data);
  for (const name of Object.keys(env)) delete process.env[name];
  Object.assign(process.env, usual);
  const registry = openRegistry(config, { onJobQueued: () => worker?.wake() });
  const token = registry.operatorToken;
  // No test asks a real name server.
  registry.sourcePolicy.lookup = async (hostname) =>
    names[hostname] ?? Promise.reject(Object.assign(new Error("No such name"), { code: "ENOTFOUND" }));
  if (working) worker = startWorker(registry);
  const stopWorker = async () => worker?.stop();
  onTestFinished(() => stopWorker().then(() => closeRegistry(registry)));
  const api = createApi(registry);
  const listener = getRequestListener((request) => api(request), { overrideGlobalObjects: false });
  const requests: string[] = [];
  const { url, stop } = await serveOnLoopback((request, response) => {
    requests.push(request.url ?? "");
    void listener(request, response);
  });

  registry.url = registry.publicUrl ?? url;

  const as =
    (bearer?: string, always: Record<string, string> = {}) =>
    async (method: string, path: string, body?: unknown, headers: Record<string, string> = {}) => {
      const init = {
        method,
        redirect: "manual" as const,
        headers: { ...always, ...headers, ...(bearer && { authorization: `Bearer ${bearer}` }) },
      };
      const sent = body === undefined ? {} : { body: typeof body === "string" ? body : JSON.stringify(body) };
      const response = await fetch(url + (/^\/(api\/|feeds\/|healthz)/.test(path) ? path : `/api/v1${path}`), {
        ...init,
        ...sent,
      });
      const bytes = Buffer.from(await response.arrayBuffer());
      const isJson = response.headers.get("content-type")?.includes("json");
      return {
        status: response.status,
        headers: response.headers,
        bytes,
        body: isJson ? JSON.parse(bytes.toString() || "null") : null,
      };
    };
  const [anonymous, operator] = [as(), as(token)];
  const finished = (id: number) =>
    vi.waitFor(
      async () => {
        const { body } = await operator("GET", `/jobs/${id}`);
        expect(body.status).toMatch(/succeeded|failed/);
        return body;
      },
      { timeout: 25_000, interval: 10 },
    );
  const run = async (path: string, body?: object, caller = operator) => {
    const queued = await caller("POST", path, body);
    expect(queued.status, JSON.stringify(queued.body)).toBe(202);
    return finished(queued.body.id);
  };
  return {
    url,
    token,
    data,
    registry,
    requests,
    as,
    anonymous,
    operator,
    finished,
    run,
    /** Waits for the jobs that nobody asked for too. */
    idle: () =>
      vi.waitFor(
        async () => {
          const all = await registry.db.read.select({ status: jobs.status }).from(jobs);
          expect(all.filter(({ status }) => status === "queued" || status === "running")).toEqual([]);
        },
        { timeout: 25_000, interval: 10 },
      ),
    stop,
    stopWorker,
    get: async (path: string) => (await anonymous("GET", path)).body,
    add: (source: string, more: object = {}) => run("/marketplaces", { source, ...more }),
    sync: (name = "acme") => run(`/marketplaces/${name}/sync`),
  };
}

export type TestRegistry = Awaited<ReturnType<typeof startRegistry>>;

/** A registry that lists these plugins as the marketplace `acme`. */
export async function registryWith(plugins: Record<string, Files>, header?: object, env = {}) {
  const registry = await startRegistry({ env });
  const repository = createRepository(marketplaceOf(plugins, header));
  const { report } = await registry.add(repository.path);
  const publish = async (changes: Files) => {
    repository.commit(changes);
    return registry.sync();
  };
  return { ...registry, repository, report, publish };
}

export async function trustedHost(registry: string | undefined, options: HostOptions = {}) {
  const { project = scratch("project-"), home = scratch("home-") } = options;
  const host = await createHost({ ...options, project, home, registry });
  await host.trust();
  return Object.assign(host, { home });
}

/** Each entry of a report as "name status code code…". */
export const outcomesOf = ({ report }: { report: IndexReport }) =>
  report.plugins.map(({ name, status, diagnostics }) =>
    [name, status, ...diagnostics.map(({ code }) => code)].join(" "),
  );
