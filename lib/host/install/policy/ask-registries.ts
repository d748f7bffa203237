import { attempt } from "../../../format/attempt.ts";
import { isPlugportError, type PlugportError } from "../../../format/errors.ts";
import { groupBy } from "../../../format/group-by.ts";
import { JsonNode } from "../../../format/json/json-node.ts";
import { RELEASE_STATUSES, TRUST_LEVELS, type Standing } from "../../../format/model.ts";
import type { Failure } from "../../../format/reports.ts";
import { notARegistry, type RegistryClient } from "../../../sources/registry-client.ts";
import type { Registries } from "../fetch/registries.ts";
import type { State } from "../state/state.ts";
import { keepStandings, registryKey } from "./standings.ts";

type Held = Pick<Standing, "id" | "release" | "digest">;

const AT_ONCE = 1000;
/** A command that needs nothing else of a registry should not wait long for one that is down. */
const PATIENCE_MS = 5000;

/** Asks each registry of the scope about what is locked, what runs and what a rollback would, and keeps the answers. */
export async function askRegistries(
  home: string,
  registries: Registries,
  state: State,
  only?: RegistryClient,
): Promise<Map<string, Standing[] | PlugportError>> {
  const held = [...state.plugins.values()].flatMap(({ id, locked, personal: { approval, installed, previous = [] } }) =>
    [locked && { id, locked }, approval, installed, ...previous].flatMap((each) =>
      each?.locked.registry === undefined
        ? []
        : { registry: each.locked.registry, id: each.id, release: each.locked.release, digest: each.locked.digest },
    ),
  );
  const answers = Array.from(
    groupBy(
      held.filter(({ registry }) => !only || registryKey(registry) === registryKey(only.url)),
      ({ registry }) => registry,
    ),
    async ([registry, group]) => {
      const releases = new Map(
        group.map(({ id, release, digest }) => [`${id} ${release} ${digest}`, { id, release, digest }]),
      );
      const standings = await attempt(() => ask(registries.at(registry), [...releases.values()]));
      if (!isPlugportError(standings)) await keepStandings(home, registry, standings, state.trusted === true);
      return [registry, standings] as const;
    },
  );
  return new Map(await Promise.all(answers));
}

export function notAudited(registry: string, cause: PlugportError): Failure {
  const hint = cause.code === "registry-unreachable" ? "Run `plugport audit` when it is back." : cause.hint;
  return {
    code: "not-audited",
    message: `Revocations could not be checked${cause.message.includes(registry) ? "" : ` at ${registry}`}. ${cause.message}`,
    hint,
  };
}

async function ask(client: RegistryClient, held: Held[]): Promise<Standing[]> {
  const standings: Standing[] = [];
  for (let at = 0; at < held.length; at += AT_ONCE) {
    const releases = held.slice(at, at + AT_ONCE);
    const answers = JsonNode.of(await client.call("POST", "/audit", { releases }, PATIENCE_MS), "").get("releases");
    // What it says is taken only of what was asked.
    standings.push(...releases.map((each, index) => standingOf(client, each, answers.get(index))));
  }
  return standings;
}

function standingOf({ url }: RegistryClient, held: Held, answer: JsonNode): Standing {
  const text = (key: string): string | undefined => answer.get(key).text ?? undefined;
  const status = [...RELEASE_STATUSES, "unknown" as const].find((each) => each === text("status"));
  if (!status) throw notARegistry(url, "it sent an audit that this host cannot read");
  const trust = TRUST_LEVELS.find((each) => each === text("trust")) ?? null;
  return {
    ...held,
    origin: text("origin"),
    status,
    trust,
    reason: text("reason"),
    deprecated: text("deprecated"),
    lastGood: text("lastGood"),
    everywhere: answer.get("everywhere").value === true || undefined,
  };
}
