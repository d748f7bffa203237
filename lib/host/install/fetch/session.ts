import { join } from "node:path";
import pLimit from "p-limit";
import type { Diagnostic } from "../../../format/model.ts";
import type { NpmSource } from "../../../format/source.ts";
import type { Fetcher } from "../../../sources/fetcher.ts";
import type { Progress } from "../../types.ts";
import { gateOf, type Gate } from "../policy/gate.ts";
import type { State } from "../state/state.ts";
import type { Workspace } from "../state/workspace.ts";
import { openLease, type Lease } from "../store/lease.ts";
import { openRegistries, type Registries } from "./registries.ts";

/** What the steps of one command share while they bring one scope's plugins. */
export interface Session extends Workspace {
  /** Linked paths are recorded from here. */
  folder: string;
  offline: boolean;
  /** A trusted project's own npm configuration. */
  npmrc: string | null;
  lease: Lease;
  signal: AbortSignal;
  registries: Registries;
  /** By what is known now, which a registry's answer may change. */
  gate(): Gate;
  fetcher(): Promise<Fetcher>;
  /** The npm registry that a package's name leads to here. */
  npmRegistryOf(source: NpmSource): Promise<string>;
  /** Does the work for each item, several at a time. It lets all finish before it throws the first failure. */
  each<Item, Result>(items: Item[], work: (item: Item) => Promise<Result>): Promise<Result[]>;
  report(step: Progress["step"], subject: string): void;
  warn(code: string, message: string, hint: string): void;
}

const AT_ONCE = 8;

export async function inSession<T>(
  workspace: Workspace,
  state: State,
  work: (session: Session) => Promise<T>,
  offline = false,
): Promise<T> {
  const { home, options } = workspace;
  const lease = openLease(home);
  const stop = new AbortController();
  const abort = (): void => stop.abort();
  options.signal?.throwIfAborted();
  options.signal?.addEventListener("abort", abort);
  const npmrc = state.scope === "project" && state.trusted ? join(workspace.project, ".npmrc") : null;
  const count = { done: 0, total: 0 };
  const warned = new Set<string>();
  let fetcher: Promise<Fetcher> | undefined;
  try {
    return await work({
      ...workspace,
      folder: state.files.folder,
      offline,
      npmrc,
      lease,
      signal: stop.signal,
      registries: openRegistries(workspace),
      gate: () => gateOf(home, state),
      // Its caches last for one command, so that no two processes ever fetch into one.
      fetcher: () =>
        (fetcher ??= import("../../../sources/fetcher.ts").then(({ createFetcher }) =>
          createFetcher({ cacheFolder: lease.stagingPath(), signal: stop.signal, skipsLocalNpmrc: npmrc === null }),
        )),
      npmRegistryOf: async (source) =>
        (await import("../../../sources/npm/plan-routes.ts")).planRoutes(source, null, npmrc === null)[0].registry,
      async each(items, each) {
        const limit = pLimit(AT_ONCE);
        count.total += items.length;
        const results = items.map((item) => limit(each, item).finally(() => count.done++));
        await Promise.allSettled(results);
        return Promise.all(results);
      },
      report: (step, subject) => options.onProgress?.({ step, subject, ...count }),
      warn(code, message, hint) {
        const warning: Diagnostic = { severity: "warning", code, message, hint };
        if (!warned.has(message)) options.onWarning?.(warning);
        warned.add(message);
      },
    });
  } finally {
    options.signal?.removeEventListener("abort", abort);
    abort();
    lease.end();
  }
}
