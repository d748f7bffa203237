import { hexOf } from "../../../format/digest.ts";
import { errorMessage, PlugportError } from "../../../format/errors.ts";
import { groupBy } from "../../../format/group-by.ts";
import { nameKey, splitId, type PluginRequest } from "../../../format/identity.ts";
import { JsonNode } from "../../../format/json/json-node.ts";
import { validateInstallSpec } from "../../../format/json/validators.js";
import type { HeldPlugin, InstallSpec } from "../../../format/model.ts";
import { exactVersion } from "../../../format/version.ts";
import { withdrawn } from "../../../format/withdrawn.ts";
import { notARegistry, type RegistryClient } from "../../../sources/registry-client.ts";
import { obtainRelease } from "../fetch/obtain-release.ts";
import { isUnreachable } from "../fetch/registries.ts";
import { askRegistries } from "../policy/ask-registries.ts";
import { requirePassage } from "../policy/gate.ts";
import { noticesOf } from "../policy/notices.ts";
import { keepStandings } from "../policy/standings.ts";
import { isLocked, put, type Entry } from "../state/state.ts";
import { edgesOf, isMet } from "./graph.ts";
import { note, type Plan } from "./plan.ts";

/** Where a request ended. `current` is the registry's current version if that is another, and null if it lists none. */
export interface Answer {
  id: string;
  current?: string | null;
  /** Says so if the current release is yanked or revoked. */
  withdrawn?: PlugportError;
}

/**
 * One call to the registry, then the downloads side by side. `isInstall` says that the user typed the requests: they
 * are then wanted for their own sake, and a version among them is a pin. There is an answer for each request.
 */
export async function planRegistry(
  plan: Plan,
  client: RegistryClient,
  requests: PluginRequest[],
  isInstall: boolean,
): Promise<Answer[]> {
  const { session, draft } = plan;
  if (session.offline) {
    const message = "plugport.json asks for what plugport.lock does not have, and only a registry can resolve that.";
    throw new PlugportError("not-locked", message, "Run it again without --offline.");
  }
  const body = { plugins: requests.map(formatRequest), held: heldAt(plan, client, isInstall ? requests : []) };
  session.report("resolving", client.url);
  // Its answer may speak of a revocation, which the host must then know of too.
  const learning = askRegistries(session.home, session.registries, plan.state, client);
  const [answer] = await Promise.all([resolveAt(plan, client, body, isInstall).finally(() => learning), learning]);
  const reply = JsonNode.of(answer, "");
  const specs = reply
    .get("specs")
    .items()
    .map(({ value }) => {
      if (validateInstallSpec(value) && splitId(nameKey(value.id)).marketplace !== "direct") return value;
      throw notARegistry(client.url, "it sent an install spec that this host cannot read");
    });
  const behind = new Map(
    reply
      .get("behind")
      .items()
      .map((each) => [
        nameKey(each.get("id").text ?? ""),
        { current: each.get("current").text, withdrawn: faultIn(each.get("withdrawn")) },
      ]),
  );

  const byName = groupBy(
    specs.flatMap((spec) => idsOf(spec).map((id) => ({ id, spec }))),
    ({ id }) => splitId(id).name,
  );
  const asked = new Map<InstallSpec, PluginRequest>();
  const answers = requests.map((request): Answer => {
    const { spec } =
      byName
        .get(nameKey(request.name))
        ?.find((each) => isFor(request, each.id) && each.spec.version === (request.version ?? each.spec.version)) ?? {};
    if (spec && !asked.get(spec)?.version) asked.set(spec, request);
    const id = spec ? nameKey(spec.id) : [...draft.keys()].find((held) => !isInstall && isFor(request, held));
    if (id !== undefined) return { id, ...behind.get(id) };
    const [, lag] = [...behind].find(([each]) => isFor(request, each)) ?? [];
    if (!lag) throw notARegistry(client.url, `it left ${formatRequest(request)} out of its answer`);
    if (lag.withdrawn) throw lag.withdrawn;
    const message = `${formatRequest(request)} is no longer listed by ${client.url}.`;
    throw new PlugportError(
      "plugin-delisted",
      message,
      "What is installed goes on working, and `plugport sync` restores it.",
    );
  });

  // A dependency that the scope takes from another registry stays that one's.
  const arrivals = specs
    .map((spec) => ({ spec, request: asked.get(spec), earlier: heldAs(plan, client, spec) }))
    .filter(({ request, earlier }) => request || !earlier || isFrom(plan, client, earlier));
  for (const { spec, request, earlier } of arrivals) checkSpec(client, spec, request, earlier);
  await admit(plan, client, arrivals);
  await session.lease.hold(specs.map(({ release }) => hexOf(release)));
  await session.each(arrivals, async ({ spec, request, earlier }) => {
    const formerIds = new Set([...(earlier?.locked?.renamedFrom ?? []), ...idsOf(spec)]);
    formerIds.delete(nameKey(spec.id));
    const registry = (earlier && isFrom(plan, client, earlier) && earlier.wanted.registry) || client.url;
    const { version, source, declaredVersion, format, release, digest, entry, dependencies, capabilities } = spec;
    const pinned = { version, source, declaredVersion, format, release, digest, entry, dependencies, capabilities };
    const origin = {
      registry,
      origin: spec.origin,
      renamedFrom: formerIds.size > 0 ? [...formerIds].toSorted() : undefined,
    };
    const locked = note(plan, await obtainRelease(session, spec.id, { ...pinned, ...origin }, earlier?.locked ?? null));

    const isTyped = isInstall && request !== undefined;
    const wanted = {
      ...earlier?.wanted,
      registry,
      source: undefined,
      version: (isTyped && request.version) || earlier?.wanted.version ? version : undefined,
      dependency: isTyped ? undefined : earlier ? earlier.wanted.dependency : true,
      enabled: earlier ? earlier.wanted.enabled : false,
    };
    if (earlier && nameKey(earlier.id) !== nameKey(spec.id)) {
      draft.delete(nameKey(earlier.id));
      plan.renames.set(nameKey(spec.id), nameKey(earlier.id));
    }
    const personal = earlier?.personal ?? plan.state.absent.get(nameKey(spec.id));
    put(draft, { id: spec.id, wanted, locked, personal: { ...personal, unlisted: undefined } });
  });
  return answers;
}

/** Resolves what these plugins need and the scope lacks, each at the registry that its marketplace already comes from. */
export async function planDependencies(plan: Plan, ids: Iterable<string>): Promise<void> {
  const unmet = [...ids].flatMap((id) => edgesOf(plan.draft, id)).filter((edge) => !isMet(edge));
  for (const client of new Set(unmet.flatMap(({ id }) => registryFor(plan, id) ?? [])))
    await planRegistry(plan, client, [], false);
}

/** Before any download. What stays as it is must not hold up the rest, and is refused when it is loaded. */
async function admit(
  { session, state }: Plan,
  { url: registry }: RegistryClient,
  arrivals: { spec: InstallSpec; earlier: Entry | undefined }[],
): Promise<void> {
  await keepStandings(
    session.home,
    registry,
    arrivals.map(({ spec }) => spec),
    state.trusted === true,
  );
  const gate = session.gate();
  for (const { spec, earlier } of arrivals) {
    if (earlier?.locked?.release !== spec.release) requirePassage(gate, { ...spec, registry, scope: state.scope });
    for (const { code, message, hint } of noticesOf(spec, spec.version)) session.warn(code, message, hint);
  }
}

function faultIn(node: JsonNode): PlugportError | undefined {
  const text = (key: string): string => node.get(key).text ?? "";
  return node.exists ? new PlugportError(text("code"), text("message"), text("hint")) : undefined;
}

function resolveAt({ session }: Plan, client: RegistryClient, body: object, isChosen: boolean): Promise<unknown> {
  return session.registries
    .reach(client, () => client.call("POST", "/resolve", body))
    .catch((error: unknown) => {
      if (isChosen || !isUnreachable(error)) throw error;
      const hint =
        'Try again when it is back. If it has moved, change "registry" in plugport.json and run `plugport sync`.';
      throw new PlugportError("registry-unreachable", errorMessage(error), hint);
    });
}

export function registryOf({ session }: Plan, { wanted, locked }: Entry): RegistryClient {
  const url = wanted.registry ?? locked?.registry;
  return url === undefined ? session.registries.usual() : session.registries.at(url);
}

function registryFor(plan: Plan, id: string): RegistryClient | null {
  const { marketplace } = splitId(id);
  if (marketplace === "direct") return null;
  const known = plan.draft.get(id) ?? [...plan.draft].find(([key]) => splitId(key).marketplace === marketplace)?.[1];
  return known ? registryOf(plan, known) : plan.session.registries.usual();
}

function isFrom(plan: Plan, client: RegistryClient, entry: Entry): boolean {
  return entry.wanted.source === undefined && registryOf(plan, entry).url === client.url;
}

/** A registry hears of its own plugins, and of others only if they need one of those. */
function heldAt(plan: Plan, client: RegistryClient, typed: PluginRequest[]): HeldPlugin[] {
  return [...plan.draft.values()].filter(isLocked).flatMap((entry) => {
    const { id, wanted, locked } = entry;
    const isOwn = isFrom(plan, client, entry);
    const dependencies = edgesOf(plan.draft, nameKey(id))
      .filter((edge) => (isOwn && !edge.target) || registryFor(plan, edge.id)?.url === client.url)
      .map((edge) => ({ ...splitId(edge.id), range: edge.range }));
    const dependency = isOwn && (wanted.dependency ?? false) && !typed.some((request) => isFor(request, nameKey(id)));
    const pinned = !isOwn || wanted.version !== undefined;
    return isOwn || dependencies.length > 0
      ? { id, version: locked.version, pinned, dependency, dependencies, renamedFrom: locked.renamedFrom }
      : [];
  });
}

/** The plugin as the scope holds it, which may be under a name that the same registry says it had before. */
function heldAs(plan: Plan, client: RegistryClient, spec: InstallSpec): Entry | undefined {
  const [own, ...formers] = idsOf(spec).map((id) => plan.draft.get(id));
  return own ?? formers.find((former) => former && isFrom(plan, client, former));
}

/** In lower case, with today's first. A plugin can be renamed only within its marketplace. */
function idsOf({ id, renamedFrom = [] }: InstallSpec): string[] {
  return [id, ...renamedFrom]
    .map(nameKey)
    .filter((each) => splitId(each).marketplace === splitId(nameKey(id)).marketplace);
}

function isFor({ marketplace, name }: PluginRequest, id: string): boolean {
  return nameKey(`${marketplace ?? splitId(id).marketplace}/${name}`) === id;
}

function checkSpec(
  client: RegistryClient,
  spec: InstallSpec,
  request: PluginRequest | undefined,
  earlier: Entry | undefined,
): void {
  const { id, version, release, status } = spec;
  if (status === "revoked") throw withdrawn(spec);
  const pin = earlier?.wanted.version;
  if (pin && !request?.version && exactVersion(pin) !== version) {
    const message = `plugport.json asks for ${id}@${pin}, and ${client.url} gives ${version}.`;
    throw new PlugportError(
      "version-conflict",
      message,
      "Run `plugport sync` first, or name the version that you want.",
    );
  }
  if (earlier?.locked?.version !== version || earlier.locked.release === release) return;
  throw new PlugportError(
    "version-changed",
    `${client.url} gives other content for ${id}@${version} than plugport.lock records.`,
    `The lock's came from ${earlier.locked.registry}. If you mean to take the other content, uninstall the plugin first.`,
  );
}

function formatRequest({ marketplace, name, version }: PluginRequest): string {
  return `${marketplace ? `${marketplace}/` : ""}${name}${version ? `@${version}` : ""}`;
}
