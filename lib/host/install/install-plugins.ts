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
import { describe } from "./describe-plugins.ts";
import { resolveSpecs } from "./resolve-specs.ts";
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
  const requests = typed.map(parsePluginRequest);
  const before = await readState(workspace);
  requireTrust(workspace, before);
  const client = createRegistryClient(chooseRegistry(workspace.home, options));
  const plan = await resolveSpecs(client, before, requests);
  const fetched = await pMap(
    plan,
    async ({ spec, request }) => ({
      id: spec.id,
      request,
      locked: lockEntry(client.url, spec, await obtain(workspace, client, spec)),
    }),
    { concurrency: DOWNLOADS_AT_ONCE },
  );

  return changeState(workspace, (state) => {
    const approved = requireTrust(workspace, state);
    return fetched.map(({ id, request, locked }) => {
      const earlier = state.plugins.get(nameKey(id));
      const version = (request?.version ?? earlier?.wanted.version) ? locked.version : undefined;
      const wanted = {
        ...earlier?.wanted,
        registry: client.url,
        version,
        enabled: enable || (earlier?.wanted.enabled ?? false),
      };
      state.plugins.set(nameKey(id), { id, wanted, locked });
      if (enable) approved.set(nameKey(id), locked.release);
      return describe(workspace, state, { id, wanted, locked });
    });
  });
}

async function obtain(workspace: Workspace, client: RegistryClient, spec: InstallSpec): Promise<Plugin> {
  const stored = readFromStore(workspace, spec.id, spec);
  if (stored) return stored;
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
