import { attempt } from "../../../format/attempt.ts";
import { errorMessage, isPlugportError, PlugportError } from "../../../format/errors.ts";
import type { KodineLock, LockedPlugin } from "../../../format/stored.ts";
import { inSession, type Session } from "../fetch/session.ts";
import { changeState } from "../state/change-state.ts";
import { SYNC_HINT } from "../state/find-plugin.ts";
import { isSame } from "../state/is-same.ts";
import { requireTrust, type State } from "../state/state.ts";
import type { Workspace } from "../state/workspace.ts";
import type { Discovered } from "./discovered.ts";
import { areStored, importsOf, placeImports, provideImports, type Imports } from "./imports.ts";
import { isStored, pinOf } from "./pins.ts";

export interface Provided {
  /** By package name. */
  plugins: Map<string, LockedPlugin | PlugportError>;
  imports: KodineLock["imports"] | PlugportError;
  /** The packages that had to be fetched. */
  fetched: string[];
}

export interface Provision {
  /** Checks what the store holds too, and drops the records that nothing names any more. */
  isThorough?: boolean;
  /** Changes no lockfile. */
  frozen?: boolean;
  offline?: boolean;
  seconds?: number;
}

/** Installs and locks what one scope's Kodine files name. It uses the network only for what the store lacks. */
export async function provideKodine(
  workspace: Workspace,
  state: State,
  discovered: Discovered[],
  { isThorough = false, frozen = false, offline = false, seconds }: Provision,
): Promise<Provided> {
  const { home, project } = workspace;
  const own = discovered.filter(({ format, scope }) => format === "kodine" && scope === state.scope);
  const packages = own.filter(({ kind }) => kind === "npm").map((found) => ({ found, pin: pinOf(state, found) }));
  const imports = own.length > packages.length ? await attempt(() => importsOf(project, state)) : null;
  const needed = isPlugportError(imports) ? null : imports;
  const lacking = packages.filter(({ found, pin }) => !pin || !isStored(home, found, pin));
  const provided: Provided = {
    plugins: new Map(packages.flatMap(({ found, pin }) => (pin ? [[found.id, pin]] : []))),
    imports: isPlugportError(imports) ? imports : needed?.pin,
    fetched: lacking.map(({ found }) => found.id),
  };
  const limit = seconds === undefined ? null : AbortSignal.timeout(Math.ceil(seconds * 1000));

  /** Pinning anew would rewrite a lockfile that may still hold the pin. */
  function guarded<T>(what: string, isPinned: boolean, work: () => Promise<T>): Promise<T | PlugportError> {
    return attempt(async () => {
      if (!isPinned && !frozen) requireTrust(state);
      if (!isPinned && (frozen || state.damage.length > 0))
        throw new PlugportError(
          "lock-outdated",
          `${what} is not in ${state.files.locked}.`,
          frozen ? "Run `plugport sync` without --frozen, and commit plugport.lock." : SYNC_HINT,
        );
      return work().catch((error: unknown) => {
        if (!limit?.aborted) throw error;
        throw new PlugportError("install-timed-out", `${what} was not installed within ${seconds} s.`, SYNC_HINT);
      });
    });
  }
  async function fetchAll(session: Session): Promise<void> {
    const { providePlugin } = await import("./provide-plugin.ts");
    const plugins = session.each(isThorough ? packages : lacking, async ({ found, pin }) => {
      provided.plugins.set(found.id, await guarded(found.id, pin !== null, () => providePlugin(session, found, pin)));
    });
    const fetchImports = async (some: Imports): Promise<void> => {
      const work = (): Promise<KodineLock["imports"]> => provideImports(session, some, state.kodine.imports);
      provided.imports = await guarded(`What ${some.manifest.file} lists`, some.pin !== undefined, work);
    };
    await Promise.all([
      plugins,
      needed?.needs && (isThorough || !areStored(home, needed)) ? fetchImports(needed) : null,
    ]);
    if (!frozen && state.trusted && state.damage.length === 0) await record(workspace, state, provided, isThorough);
  }

  const hasWork = isThorough ? own.length > 0 || Object.keys(state.kodine).length > 0 : lacking.length > 0;
  if (hasWork || (needed && !areStored(home, needed))) {
    const signal = AbortSignal.any([workspace.options.signal ?? [], limit ?? []].flat());
    await inSession({ ...workspace, options: { ...workspace.options, signal } }, state, fetchAll, offline);
  }
  try {
    if (needed && state.trusted && !isPlugportError(provided.imports)) placeImports(home, needed, provided.imports);
  } catch (error) {
    const message = `The packages of ${needed?.manifest.file} could not be put beside it: ${errorMessage(error)}.`;
    provided.imports = new PlugportError("packages-missing", message, "Make that folder writable.");
  }
  return provided;
}

/** What failed keeps the record that it had. */
async function record(workspace: Workspace, known: State, provided: Provided, prunes: boolean): Promise<void> {
  const lockOf = ({ plugins = {}, imports }: KodineLock): KodineLock => {
    const kept = Object.entries(plugins).filter(([name]) => !prunes || provided.plugins.has(name));
    const fresh = [...provided.plugins].flatMap(([name, pin]) => (isPlugportError(pin) ? [] : [[name, pin] as const]));
    const all = [...kept, ...fresh];
    return {
      ...(all.length > 0 && { plugins: Object.fromEntries(all) }),
      imports: isPlugportError(provided.imports) ? imports : (provided.imports ?? (prunes ? undefined : imports)),
    };
  };
  if (isSame(lockOf(known.kodine), known.kodine)) return;
  await changeState(workspace, known.scope, (state) => void (state.kodine = lockOf(state.kodine)), { known });
}
