import pMap from "p-map";
import { PlugportError } from "../../format/errors.ts";
import { nameKey, parsePluginRequest } from "../../format/identity.ts";
import type { InstallSpec } from "../../format/model.ts";
import type { Plugin } from "../../format/plugin/read-plugin.ts";
import type { LockedPlugin } from "../../format/stored.ts";
import { unpackArchive } from "../../format/tree/archive.ts";
import { chooseRegistry } from "../../sources/registry-address.ts";
import { createRegistryClient, type RegistryClient } from "../../sources/registry-client.ts";
import type { HostOptions, InstalledPlugin } from "../types.ts";
import { isApproved } from "./approval.ts";
import { checkDependants, onlyNeeded } from "./check-dependencies.ts";
import { describe } from "./describe-plugins.ts";
import { heldAs, resolveSpecs } from "./resolve-specs.ts";
import { changeState, readState, requireTrust } from "./state.ts";
import { readFromStore, writeToStore } from "./store.ts";
import { verifyRelease } from "./verify-release.ts";
import type { Workspace } from "./workspace.ts";

const DOWNLOADS_AT_ONCE = 6;

/** The project's files change only once every release is verified and in the store. */
export async function installPlugins(
  workspace: Workspace,
  options: HostOptions,
  typed: string[],
  enable: boolean,
): Promise<InstalledPlugin[]> {
  // Plain JavaScript may pass one spec where a list belongs.
  const requests = [typed].flat().map(parsePluginRequest);
  const before = await readState(workspace);
  requireTrust(workspace, before);
  const client = createRegistryClient(chooseRegistry(workspace.home, options));
  const plan = await resolveSpecs(client, before, requests);
  const fetched = await pMap(
    plan,
    async ({ spec, request }) => {
      const stored = readFromStore(workspace, spec.id, spec);
      const plugin = stored ?? (await download(workspace, client, spec));
      return { id: spec.id, spec, request, locked: lockEntry(client.url, spec, plugin), wasStored: stored !== null };
    },
    { concurrency: DOWNLOADS_AT_ONCE },
  );
  const arrivals = onlyNeeded(fetched, ({ request }) => request !== null);

  return changeState(workspace, (state) => {
    const approved = requireTrust(workspace, state);
    checkDependants(state, arrivals);
    return arrivals.map(({ id, spec, request, locked, wasStored }) => {
      const earlier = heldAs(state, spec, client.url);
      const wasApproved = isApproved(state, earlier?.id ?? id, locked);
      if (earlier && nameKey(earlier.id) !== nameKey(id)) {
        state.plugins.delete(nameKey(earlier.id));
        approved.delete(nameKey(earlier.id));
      }
      // Fetching what the lock already names must not pin it for the whole team.
      const restores = !wasStored && earlier?.locked?.release === locked.release;
      const isPinned = (request?.version && !restores) || earlier?.wanted.version;
      // A dependency that the project already holds keeps the state that the user gave it.
      const enables = enable && (request !== null || !earlier);
      const wanted = {
        ...earlier?.wanted,
        registry: client.url,
        version: isPinned ? locked.version : undefined,
        enabled: enables || (earlier?.wanted.enabled ?? false),
      };
      state.plugins.set(nameKey(id), { id, wanted, locked });
      if (enables || wasApproved) approved.set(nameKey(id), locked.release);
      return describe(workspace, state, { id, wanted, locked });
    });
  });
}

async function download(workspace: Workspace, client: RegistryClient, spec: InstallSpec): Promise<Plugin> {
  const files = await unpackArchive(await client.archive(spec.digest));
  const plugin = verifyRelease(spec.id, spec, files);
  if (!plugin) {
    throw new PlugportError(
      "release-mismatch",
      `What ${client.url} sent for ${spec.id}@${spec.version} does not match its release hash, so nothing was installed.`,
      "Try again. If it fails the same way, tell the registry's operator.",
    );
  }
  writeToStore(workspace, spec.id, spec, files);
  return plugin;
}

function lockEntry(registry: string, { version, source }: InstallSpec, plugin: Plugin): LockedPlugin {
  const { declaredVersion, format, release, digest, entry, dependencies, capabilities } = plugin;
  return { version, registry, declaredVersion, format, release, digest, source, entry, dependencies, capabilities };
}
