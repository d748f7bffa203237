import { errorCode } from "../format/errors.ts";
import {
  ConsentError,
  createHost,
  type Change,
  type Host,
  type HostOptions,
  type Progress,
  type Scope,
  type Setting,
} from "../host/index.ts";
import { ENDING_SIGNALS, type CommonOptions } from "./command.ts";
import { clearProgress, showProgress } from "./progress.ts";
import { bold, dim, print, styled, type Line } from "./terminal.ts";
import { pluginView } from "./views/plugin.ts";

export interface HostFlags extends CommonOptions {
  scope?: Scope;
  yes?: boolean;
}

const STEPS: Record<Progress["step"], string> = {
  resolving: "Asking",
  fetching: "Fetching",
  packages: "Installing the packages of",
};

let warnings = 0;

export function hasWarned(): boolean {
  return warnings > 0;
}

export function isInteractive(): boolean {
  return process.stdin.isTTY && process.stderr.isTTY;
}

/** Runs the work with a host that shows its progress and, at a terminal, asks what it needs to know. */
export async function withHost<T>(flags: HostFlags, work: (host: Host) => Promise<T>): Promise<T> {
  // git runs in a process group of its own, which a Ctrl-C does not reach.
  const stop = new AbortController();
  function end(signal: NodeJS.Signals): void {
    stop.abort();
    clearProgress();
    process.kill(process.pid, signal);
  }
  for (const signal of ENDING_SIGNALS) process.once(signal, end);
  const host = await createHost({ registry: flags.registry, signal: stop.signal, ...portsFor(flags) });
  try {
    return await work(host).catch(async (error: unknown) => {
      if (errorCode(error) === "project-untrusted" && (await offerTrust(host))) return work(host);
      throw error;
    });
  } catch (error) {
    if (error instanceof ConsentError && error.code === "consent-required") await showChanges(error.changes);
    throw error;
  } finally {
    for (const signal of ENDING_SIGNALS) process.off(signal, end);
    clearProgress();
  }
}

/** Asks once for each project: either answer is kept. True if the project is now trusted. */
export async function offerTrust(host: Host): Promise<boolean> {
  if (!isInteractive() || (await host.trustStatus()) !== "unset") return false;
  // What is on this machine is approved as its files are, so it is shown as they are.
  const plugins = await Promise.all(
    (await host.list()).map((plugin) => host.show(plugin.id, plugin).catch(() => plugin)),
  );
  print(
    [
      ...plugins.flatMap((plugin) => [...pluginView("", plugin), ""]),
      ["Plugins in ", bold(host.project), " would run with your rights."],
    ],
    process.stderr,
  );
  const answer = await (
    await import("./prompt.ts")
  ).askYesOrNo(`Trust this project${plugins.length > 0 ? ", and approve what is listed above" : ""}?`);
  if (answer !== null) await (answer ? host.trust() : host.untrust());
  return answer === true;
}

export async function askForSetting(id: string, setting: Setting, fault: string | null): Promise<string | null> {
  const { key, title, description, sensitive, options, multiple } = setting;
  const kind = [
    options.join(" or "),
    multiple && "separated by commas",
    sensitive && "hidden, and kept out of the project",
  ].filter(Boolean);
  const about: Line = [bold(id), ` needs ${title}. `, dim(description)];
  print([fault === null ? about : styled("yellow", fault)], process.stderr);
  const answer = await (
    await import("./prompt.ts")
  ).ask(`${key}${kind.length > 0 ? ` (${kind.join("; ")})` : ""}: `, { isSecret: sensitive });
  return answer?.trim() || null;
}

function portsFor(flags: HostFlags): HostOptions {
  const always: HostOptions = {
    onProgress: ({ step, subject, done, total }) =>
      showProgress(`${total > 1 ? `[${done}/${total}] ` : ""}${STEPS[step]} ${subject}`),
    onWarning: ({ message, hint }) => {
      warnings++;
      print([[styled("yellow", "warning"), ` ${message} `, dim(hint)]], process.stderr);
    },
  };
  const shown = async (changes: Change[]): Promise<true> => (await showChanges(changes), true);
  // Agreeing in advance still leaves a record of what was agreed to.
  const confirm = flags.yes
    ? shown
    : async (changes: Change[]): Promise<boolean> =>
        (await shown(changes)) && (await (await import("./prompt.ts")).askYesOrNo("Let this run?")) === true;
  return {
    ...always,
    ...((flags.yes === true || isInteractive()) && { confirm }),
    ...(isInteractive() && { askSetting: askForSetting }),
  };
}

async function showChanges(changes: Change[]): Promise<void> {
  const { changeView } = await import("./views/change.ts");
  print(
    changes.flatMap((change) => [...changeView(change, "what-runs"), ""]),
    process.stderr,
  );
}
