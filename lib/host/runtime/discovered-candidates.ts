import { join } from "node:path";
import { hexOf, sha256 } from "../../format/digest.ts";
import { isPlugportError, PlugportError } from "../../format/errors.ts";
import type { Guarded } from "../../format/plugin/guarded.ts";
import type { Runnable } from "../../format/plugin/runnable.ts";
import type { Discovered, Survey } from "../install/discovery/discovered.ts";
import { guardedByFile } from "../install/discovery/guarded-by-file.ts";
import { storeIdOf } from "../install/discovery/pins.ts";
import type { Provided } from "../install/discovery/provide-kodine.ts";
import { discoveredSubject } from "../install/policy/subject.ts";
import type { State } from "../install/state/state.ts";
import type { Workspace } from "../install/state/workspace.ts";
import { packagesKey, pluginFolder } from "../install/store/layout.ts";
import type { Lease } from "../install/store/lease.ts";
import { loadRunnable } from "../install/store/load-runnable.ts";
import { disabled, type Candidate, type Wanted } from "./candidate.ts";
import { diagnosticOf } from "./reporter.ts";

/** In the survey's order. What a kodine.json names is installed first, if the store lacks it. */
export async function discoveredCandidates(
  workspace: Workspace,
  lease: Lease,
  states: State[],
  { plugins, problems }: Survey,
  seconds: number,
): Promise<Wanted> {
  const wanted: Wanted = {
    candidates: [],
    idle: [],
    problems: [...problems],
    held: [],
  };
  const scopes = await Promise.all(
    states.map(async (state) => {
      if (!plugins.some(({ format, scope }) => format === "kodine" && scope === state.scope)) return { state };
      const { provideKodine } = await import("../install/discovery/provide-kodine.ts");
      const provided = await provideKodine(workspace, state, plugins, { seconds });
      const { imports } = provided;
      if (isPlugportError(imports)) wanted.problems.push({ fault: diagnosticOf(imports) });
      else if (imports) wanted.held.push(packagesKey(imports.packages));
      for (const pin of provided.plugins.values()) if (!isPlugportError(pin)) wanted.held.push(hexOf(pin.release));
      return { state, provided };
    }),
  );
  for (const found of plugins) {
    const { id, title } = found;
    const own = scopes.find(({ state }) => state.scope === found.scope);
    if (!found.enabled) wanted.idle.push({ id, title, why: diagnosticOf(disabled(id)) });
    else if (own) wanted.candidates.push(candidateOf(workspace.home, lease, found, own.state, own.provided));
  }
  return wanted;
}

function candidateOf(
  home: string,
  lease: Lease,
  found: Discovered,
  state: State,
  provided: Provided | undefined,
): Candidate {
  const { id, title, format, kind, place, options } = found;
  const pin = kind === "npm" ? provided?.plugins.get(id) : undefined;
  async function read(): Promise<{ plugin: Runnable; root: string }> {
    if (isPlugportError(pin))
      throw new PlugportError(pin.code, `${id} could not be installed. ${pin.message}`, pin.hint);
    if (pin)
      return {
        plugin: await loadRunnable(home, storeIdOf(found), pin, lease),
        root: pluginFolder(home, storeIdOf(found), pin),
      };
    const [{ readDiscovered }, { runnableOf }] = await Promise.all([
      import("../install/discovery/read-discovered.ts"),
      import("../../format/plugin/runnable.ts"),
    ]);
    const loaded = await readDiscovered(found);
    return { plugin: runnableOf(loaded), root: loaded.root };
  }
  const key = `${kind} ${kind === "npm" ? id : place}`;
  let guarded: Guarded[] | undefined;
  return {
    id,
    title,
    key,
    format,
    subject: discoveredSubject(found, isPlugportError(pin) ? null : pin),
    basis: [id, options, isPlugportError(pin) ? null : pin],
    after: [],
    guarded() {
      // A package that was never locked has never guarded this project.
      if (kind === "npm") return guarded ?? (Object.hasOwn(state.kodine.plugins ?? {}, id) ? ["tools"] : []);
      if (kind !== "folder") return guardedByFile(place);
      return guarded ?? (format === "superqode" ? guardedByFile(join(place, "plugin.json")) : ["tools"]);
    },
    async load() {
      const { plugin, root } = await read();
      ({ guarded } = plugin);
      const data = join(home, "data", "found", sha256(key).slice(0, 16));
      return {
        plugin,
        root,
        data,
        options,
        holdsTools: kind === "tools",
        settings: new Map(),
        isOn: () => true,
        warnings: [],
      };
    },
  };
}
