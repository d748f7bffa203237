import { PlugportError } from "../../format/errors.ts";
import { nameKey, splitId, type PluginRequest } from "../../format/identity.ts";
import { JsonNode } from "../../format/json/json-node.ts";
import { validateInstallSpec } from "../../format/json/validators.js";
import type { InstallSpec } from "../../format/model.ts";
import { notARegistry, type RegistryClient } from "../../sources/registry-client.ts";
import type { ProjectPlugin, State } from "./state.ts";

export interface Planned {
  spec: InstallSpec;
  /** Null for a dependency. */
  request: PluginRequest | null;
}

/** What was asked for, in that order, then the dependencies. A version that the project already holds does not move unasked. */
export async function resolveSpecs(
  client: RegistryClient,
  state: State,
  requests: PluginRequest[],
): Promise<Planned[]> {
  const plan = await planFor(client, requests, []);
  const held = plan.flatMap(({ spec, request }) => {
    const { wanted, locked } = heldAs(state, spec, client.url) ?? {};
    const version = request ? (request.version ?? wanted?.version) : locked?.version;
    return version && version !== spec.version && wanted?.registry === client.url ? [`${spec.id}@${version}`] : [];
  });
  const final = held.length > 0 ? await planFor(client, requests, held) : plan;
  for (const { spec } of final) checkSpec(client, state, spec);
  return final;
}

async function planFor(client: RegistryClient, requests: PluginRequest[], held: string[]): Promise<Planned[]> {
  const answer = await client.call<unknown>("POST", "/resolve", { plugins: [...requests.map(formatRequest), ...held] });
  const specs = JsonNode.of(answer, "")
    .get("specs")
    .items()
    .map(({ value }) => {
      if (!validateInstallSpec(value))
        throw notARegistry(client.url, "it sent an install spec that this host cannot read");
      return value;
    });
  const asked = new Map<InstallSpec, PluginRequest>();
  for (const request of requests) {
    const spec = specs.find((candidate) => answers(candidate, request));
    if (!spec) throw notARegistry(client.url, `it left ${formatRequest(request)} out of its answer`);
    if (!asked.get(spec)?.version) asked.set(spec, request);
  }
  return [...asked.keys(), ...specs.filter((spec) => !asked.has(spec))].map((spec) => ({
    spec,
    request: asked.get(spec) ?? null,
  }));
}

/** The plugin as the project holds it, which may be under a name that the same registry says it had before. */
export function heldAs({ plugins }: State, spec: InstallSpec, registry: string): ProjectPlugin | undefined {
  const [own, ...formers] = idsOf(spec).map((id) => plugins.get(id));
  return own ?? formers.find((former) => former?.wanted.registry === registry);
}

/** In lower case, with today's first. A plugin can be renamed only within its marketplace. */
export function idsOf({ id, renamedFrom = [] }: Pick<InstallSpec, "id" | "renamedFrom">): string[] {
  return [id, ...renamedFrom]
    .map(nameKey)
    .filter((each) => splitId(each).marketplace === splitId(nameKey(id)).marketplace);
}

function answers(spec: InstallSpec, request: PluginRequest): boolean {
  const { marketplace } = splitId(spec.id);
  return (
    idsOf(spec).includes(nameKey(`${request.marketplace ?? marketplace}/${request.name}`)) &&
    spec.version === (request.version ?? spec.version)
  );
}

function checkSpec(client: RegistryClient, state: State, spec: InstallSpec): void {
  const { id, version, release, status } = spec;
  if (status === "revoked")
    throw new PlugportError("release-revoked", `${id}@${version} is revoked.`, "Install another release.");
  const locked = heldAs(state, spec, client.url)?.locked;
  if (locked?.version !== version || locked.release === release) return;
  throw new PlugportError(
    "version-changed",
    `${client.url} gives other content for ${id}@${version} than plugport.lock records.`,
    `Use the registry that the lock names, ${locked.registry}. If you mean to take the other content, uninstall the plugin first.`,
  );
}

function formatRequest({ marketplace, name, version }: PluginRequest): string {
  return `${marketplace ? `${marketplace}/` : ""}${name}${version ? `@${version}` : ""}`;
}
