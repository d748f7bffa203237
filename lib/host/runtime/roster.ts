// Keeps what runs in line with what is meant to.
import { PlugportError } from "../../format/errors.ts";
import type { Format } from "../../format/model.ts";
import { isSame } from "../install/state/is-same.ts";
import { matchPlugin, notInstalled } from "../install/state/match-plugin.ts";
import type { Workspace } from "../install/state/workspace.ts";
import { openLease } from "../install/store/lease.ts";
import type { Adapter, Services } from "./adapter.ts";
import type { Candidate } from "./candidate.ts";
import { register, type Member, type Registrations } from "./registrations.ts";
import type { Reporter } from "./reporter.ts";
import { standIn, startPlugin, stopPlugin, type Started } from "./start-plugin.ts";
import { findWanted } from "./wanted.ts";

export interface Roster {
  registered: () => Registrations;
  isTrusted: () => boolean;
  /** True if anything started or stopped. Calls must not overlap. */
  refresh(): Promise<boolean>;
  /** A disabled Downcity plugin is started for the work alone, if the user has approved it. */
  withPlugin<T>(typed: string, work: (members: Member[]) => Promise<T>): Promise<T>;
  close(): Promise<void>;
}

export function createRoster(
  workspace: Workspace,
  services: Services,
  reporter: Reporter,
  adapterOf: (format: Format) => Promise<Adapter>,
): Roster {
  const lease = openLease(workspace.home);
  let wanted: Awaited<ReturnType<typeof findWanted>> | undefined;
  let started = new Map<string, { candidate: Candidate; member: Started }>();
  let registrations = register([], services);

  async function refresh(): Promise<boolean> {
    if (wanted && !wanted.isOutdated()) return false;
    wanted = await findWanted(workspace, lease, {
      installSeconds: services.timeouts.install,
      safeMode: services.options.safeMode,
    });
    const { candidates, problems, held, needed } = wanted;
    // A home that cannot be written to is no reason not to run.
    await lease.hold(held).catch(() => {});

    // Until the new ones are registered, a guard that has stopped fails, and so lets nothing through.
    const bases = new Map(candidates.map(({ key, basis }) => [key, basis]));
    const stale = new Set<string>();
    const leaving = [...started.values()].filter(({ candidate: { key, basis, after }, member }) => {
      const stays =
        member.isRunning && bases.has(key) && isSame(bases.get(key), basis) && !after.some((each) => stale.has(each));
      return !stays && stale.add(key);
    });
    await Promise.all(leaving.map(({ member }) => stopPlugin(services, member)));
    for (const { candidate } of leaving) {
      started.delete(candidate.key);
      reporter.forget(candidate.id);
    }
    reporter.forget(undefined);
    for (const { fault } of problems) reporter.report(undefined, fault);

    const arriving = candidates.filter(({ key }) => !started.has(key));
    await startAll(arriving);
    started = new Map(candidates.flatMap(({ key }) => [started.get(key) ?? []].flat().map((each) => [key, each])));
    const unread = problems.map(({ guarded = [], fault: { message, hint } }) =>
      standIn("plugport", guarded, `${message} ${hint}`),
    );
    for (const [key, { member }] of started)
      member.authority = needed.toReversed().findLastIndex((each) => each.key === key) + 1;
    const unmet = needed.filter(({ key }) => !started.get(key ?? "")?.member.isRunning);
    for (const { fault } of unmet) reporter.report(undefined, fault);
    const blocks = unmet.map(({ fault }) => standIn("plugport", ["tools"], `${fault.message} ${fault.hint}`, "block"));
    registrations = register([...blocks, ...Array.from(started.values(), ({ member }) => member), ...unread], services);
    return leaving.length + arriving.length > 0;
  }

  /** Side by side, except that a plugin waits for its dependencies, and Kodine's load one after another. */
  async function startAll(candidates: Candidate[]): Promise<void> {
    const isRunning = (key: string): boolean => started.get(key)?.member.isRunning === true;
    const starts = new Map<string, Promise<Started>>();
    let lastKodine = "";
    for (const candidate of candidates) {
      const earlier = [...candidate.after, ...(candidate.format === "kodine" ? [lastKodine] : [])].flatMap(
        (key) => starts.get(key) ?? [],
      );
      const start = Promise.all(earlier).then(async () => {
        const member = await startPlugin(services, adapterOf, candidate, { isRunning });
        started.set(candidate.key, { candidate, member });
        return member;
      });
      starts.set(candidate.key, start);
      if (candidate.format === "kodine") lastKodine = candidate.key;
    }
    const kodine = (await Promise.all(starts.values())).filter(({ format }) => format === "kodine");
    if (kodine.some((member) => member.isRunning))
      (await adapterOf("kodine")).started?.(kodine.flatMap(({ fault }) => fault?.message ?? []));
  }

  async function withPlugin<T>(typed: string, work: (members: Member[]) => Promise<T>): Promise<T> {
    const all = [...(wanted?.candidates ?? []), ...(wanted?.idle ?? [])];
    const matches = matchPlugin(all, typed);
    const members = matches.flatMap((match) => ("key" in match ? (started.get(match.key)?.member ?? []) : []));
    if (members.some((member) => member.isRunning)) return work(members.filter((member) => member.isRunning));
    const [idle] = matches.filter((match) => "why" in match);
    const woken =
      idle?.dormant &&
      (await startPlugin(services, adapterOf, idle.dormant, { isRunning: () => true, isDormant: true }));
    if (woken?.isRunning) return work([woken]).finally(() => stopPlugin(services, woken));
    const fault = members[0]?.fault ?? idle?.why;
    throw fault ? new PlugportError(fault.code, fault.message, fault.hint) : notInstalled(all, typed);
  }

  return {
    registered: () => registrations,
    isTrusted: () => wanted?.isTrusted === true,
    refresh,
    withPlugin,
    async close() {
      await Promise.all(Array.from(started.values(), ({ member }) => stopPlugin(services, member)));
      lease.end();
    },
  };
}
