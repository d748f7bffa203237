import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { getProxyForUrl } from "proxy-from-env";
import { LIMITS, limitError } from "../../format/limits.ts";
import { throughGate } from "../policy/gate.ts";
import { locationOf } from "../policy/source-policy.ts";
import { RemoteError } from "../retry.ts";
import type { FetchContext } from "../upstream.ts";
import { withSettings, type Environment } from "./environment.ts";
import type { GitRoute } from "./plan-routes.ts";
import { GitError, runGit } from "./run-git.ts";
import { NO_REPOSITORY } from "./settings.ts";

export interface RemoteCall {
  /** The cache to fetch into, or null for a look-up. */
  repository: string | null;
  args: string[];
  settings?: [key: string, value: string][];
  input?: string;
}

/** The name under which `args` refer to the upstream. */
export const REMOTE = "plugport";

const SILENCE_SECONDS = "60";
const REASONS: [RegExp, RemoteError["reason"]][] = [
  [/not our ref|unadvertised object|Unable to find [0-9a-f]{40}/, "absent"],
  [/could not read Username|Authentication failed|returned error: 40[13]|' not found/, "denied"],
  // The gate answers 59x for a server that it cannot reach.
  [/Failed to connect|Connection (refused|timed out)|CONNECT aborted|too slow|(error:|response) 59\d/, "silent"],
  [/(returned error:|HTTP) (408|429|5\d\d)|early EOF|unexpected disconnect|Empty reply|Connection reset/, "busy"],
  [/RPC failed|transfer closed|hung up unexpectedly/, "busy"],
];

/** Runs a git command that speaks to a server: within the limits, under the route's policy, and with retries. */
export function callRemote(
  { source, route, context }: { source: string; route: GitRoute; context: FetchContext },
  { repository, args, settings = [], input }: RemoteCall,
): Promise<string> {
  async function run(proxy: string | null): Promise<string> {
    const env = withSettings(proxy ? withoutBypass(route.env) : route.env, [
      [`remote.${REMOTE}.url`, route.url],
      ["http.lowSpeedLimit", "1"],
      ["http.lowSpeedTime", SILENCE_SECONDS],
      ...settings,
    ]);
    const limits = watchLimits(repository, source);
    try {
      return await runGit(repository ?? "/", [repository ? "--git-dir=." : NO_REPOSITORY, ...args], {
        // A remote's own proxy outranks every other setting and variable.
        env: withSettings(env, proxy ? [[`remote.${REMOTE}.proxy`, proxy]] : []),
        input,
        signal: AbortSignal.any([context.signal, limits.signal]),
        onStderr(text) {
          const [, done, total] = [...text.matchAll(/Receiving objects: +\d+% \((\d+)\/(\d+)\)/g)].at(-1) ?? [];
          if (total) context.onProgress?.(Number(done), Number(total));
        },
      });
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      const reason = REASONS.find(([pattern]) => pattern.test(error.message))?.[1] ?? "other";
      throw new RemoteError(withoutDestination(error.message, route, source), reason);
    } finally {
      limits.stop();
    }
  }

  const onward = (url: string): string => /^http\.proxy (.*)$/m.exec(route.httpSettings)?.[1] ?? getProxyForUrl(url);
  const { policy } = route;
  return context.retry(locationOf(route.destination)?.names[0] ?? "", () =>
    policy ? throughGate(policy, onward, run) : run(null),
  );
}

function withoutBypass(env: Environment): Environment {
  const kept = Object.entries(env).filter(([name]) => name.toLowerCase() !== "no_proxy");
  return { ...Object.fromEntries(kept), GIT_ALLOW_PROTOCOL: "https:http" };
}

function withoutDestination(message: string, { destination }: GitRoute, source: string): string {
  return message
    .replace(/returned error: 59\d|Proxy CONNECT aborted/, "could not be reached")
    .replaceAll(destination.replace(/^file:\/\//, ""), () => source);
}

/** git has no limit of its own on what a fetch takes. */
function watchLimits(repository: string | null, subject: string): { signal: AbortSignal; stop(): void } {
  const controller = new AbortController();
  const deadline = Date.now() + LIMITS.fetchSeconds * 1000;
  const check = async (): Promise<void> => {
    if (Date.now() > deadline) return controller.abort(limitError("fetchSeconds", subject));
    if (repository === null) return;
    const packs = join(repository, "objects", "pack");
    const arriving = (await readdir(packs)).filter((name) => /^tmp_|\.temp$/.test(name));
    const sizes = await Promise.all(arriving.map(async (name) => (await stat(join(packs, name))).size));
    if (sizes.some((size) => size > LIMITS.fetchBytes)) controller.abort(limitError("fetchBytes", subject));
  };
  // git renames these files as it goes, so a look that fails is simply taken again.
  const timer = setInterval(() => void check().catch(() => {}), 250);
  return { signal: controller.signal, stop: () => clearInterval(timer) };
}
