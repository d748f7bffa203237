import { basename } from "node:path";
import { attempt } from "../../../format/attempt.ts";
import { isPlugportError, PlugportError } from "../../../format/errors.ts";
import { nameOf } from "../../../format/identity.ts";
import type { Capability } from "../../../format/model.ts";
import type { InstalledPlugin, PluginDetails } from "../../types.ts";
import { packageList } from "../packages/package-list.ts";
import { componentNames } from "../settings/components.ts";
import { SYNC_HINT } from "../state/find-plugin.ts";
import type { State } from "../state/state.ts";
import { pluginFolder } from "../store/layout.ts";
import type { Loaded } from "../store/loaded.ts";
import { loadPlugin } from "../store/store.ts";
import type { Discovered } from "./discovered.ts";
import { pinOf, requestOf, storeIdOf } from "./pins.ts";
import { readDiscovered } from "./read-discovered.ts";

/** From its path, or from the store. It fetches nothing. */
export async function loadDiscovered(
  home: string,
  state: State,
  found: Discovered,
): Promise<Loaded & { root: string }> {
  if (found.kind !== "npm") return readDiscovered(found);
  const pin = pinOf(state, found);
  if (pin) return { ...loadPlugin(home, storeIdOf(found), pin), root: pluginFolder(home, storeIdOf(found), pin) };
  throw new PlugportError("not-installed-yet", `${found.id} is installed when a runtime first starts.`, SYNC_HINT);
}

/** One that cannot be read is described all the same, as not present. */
export async function describeDiscovered(home: string, state: State, found: Discovered): Promise<InstalledPlugin> {
  const loaded = await attempt(() => loadDiscovered(home, state, found));
  return described(state, found, isPlugportError(loaded) ? null : loaded);
}

export async function showDiscovered(home: string, state: State, found: Discovered): Promise<PluginDetails> {
  const loaded = await loadDiscovered(home, state, found);
  const { listing, tokens, components } = loaded.plugin;
  return {
    ...described(state, found, loaded),
    description: listing.description,
    components,
    switches: Object.fromEntries(componentNames(components).map((name) => [name, true])),
    tokens,
    settings: [],
    dependencies: [],
    dependants: [],
    previousVersion: null,
  };
}

function described(state: State, found: Discovered, loaded: (Loaded & { root: string }) | null): InstalledPlugin {
  const { id, title, format, scope, kind, place, enabled, foundIn } = found;
  const pin = kind === "npm" ? pinOf(state, found) : null;
  const known = loaded?.plugin ?? pin;
  const version = known?.declaredVersion ?? (kind === "npm" ? place : format === "superqode" ? "0.1.0" : "0.0.0");
  const unknown: Capability =
    kind === "npm"
      ? { kind: "module", detail: requestOf(found), file: basename(foundIn) }
      : { kind: "unreadable", detail: "It cannot be read.", file: basename(place) };
  return {
    id,
    name: title ?? nameOf(id),
    version,
    release: known?.release ?? "",
    digest: known?.digest ?? "",
    format,
    scope,
    registry: null,
    source: kind === "npm" ? (pin?.source ?? requestOf(found)) : place,
    unpinned: pin === null,
    dependency: false,
    enabled,
    approved: state.trusted === true,
    approvedVersion: state.trusted ? version : null,
    present: loaded !== null,
    overridden: false,
    unlisted: false,
    missingSettings: [],
    sharedSettings: {},
    switchedOff: [],
    path: kind === "npm" ? (loaded?.root ?? "") : place,
    foundIn,
    capabilities: known?.capabilities ?? [unknown],
    packages: packageList(pin?.packages).map(({ label }) => label),
  };
}
