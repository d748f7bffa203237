// What people type into Claude Code, Codex and Copilot CLI to install from a feed.
import { attempt } from "../../format/attempt.ts";
import { isPlugportError } from "../../format/errors.ts";
import { addCommand, CLIENT_IDS, installCommand, updateCommands, type Client } from "../../format/feed/clients.ts";
import type { LeftOut } from "../../format/feed/marketplace-file.ts";
import { feedName } from "../../format/feed/names.ts";
import { nameKey } from "../../format/identity.ts";
import type { Dependency } from "../../format/model.ts";
import { inRange } from "../../format/range.ts";
import { shellWord } from "../../format/text.ts";
import { requireCatalog, type Catalog } from "../marketplaces/catalog.ts";
import type { PluginName } from "../plugins/lookup.ts";
import type { Context } from "../registry.ts";
import { untilChanged } from "../until-changed.ts";
import { listFeed, type FeedPlugin } from "./list-feed.ts";

export interface ClientCommands {
  client: Client;
  install: string[];
  update: string[];
}

export interface Commands {
  clients: ClientCommands[];
  /** The first command then has git ask for one, and remember it. */
  takesToken: boolean;
  /** Why no client can install it. */
  obstacle: string | null;
}

export interface FeedSummary {
  /** What clients call it. */
  name: string;
  url: string;
  count: number;
  leftOut: LeftOut[];
  /** The plugin that the commands install. */
  example: string | null;
  commands: Commands;
}

interface Step {
  catalog: Catalog;
  plugin: FeedPlugin;
}

const MOST_STEPS = 100;
const keptSummary = untilChanged<FeedSummary>(8 * 1024 * 1024, (summary) => JSON.stringify(summary).length);

/** `base` is the registry's address. */
export async function commandsForPlugin(
  context: Context,
  { marketplace, name, version }: PluginName & { version: string },
  base: string,
): Promise<Commands> {
  const catalog = await requireCatalog(context, marketplace);
  const { plugins, leftOut } = await listFeed(context, catalog, name);
  const [plugin] = plugins;
  if (!plugin) return blocked(leftOut[0]?.reason ?? "A feed holds only what its marketplace lists now.");
  if (plugin.version !== version)
    return blocked(`The feed holds ${plugin.version}. To give this release to them, pin it in a collection.`);
  const steps: Step[] = [{ catalog, plugin }];
  for (const step of steps) {
    for (const dependency of step.plugin.dependencies) {
      const needed = await stepFor(context, step, dependency);
      if (typeof needed === "string") return blocked(`${step.plugin.name} needs ${needed}`);
      if (!steps.some((each) => idOf(each) === idOf(needed))) steps.push(needed);
      if (steps.length > MOST_STEPS) return blocked(`It needs more than ${MOST_STEPS} other plugins.`);
    }
  }
  return commandsOf(steps, base);
}

export function describeFeed(context: Context, marketplace: string, base: string): Promise<FeedSummary> {
  const key = `${base} ${nameKey(marketplace)}`;
  return keptSummary(context, key, () => summarize(context, marketplace, base));
}

async function summarize(context: Context, marketplace: string, base: string): Promise<FeedSummary> {
  const catalog = await requireCatalog(context, marketplace);
  const { plugins, leftOut } = await listFeed(context, catalog);
  const steps = plugins.map((plugin) => ({ catalog, plugin }));
  const example = steps.find(({ plugin }) => plugin.dependencies.length === 0) ?? steps[0];
  let commands = blocked(`The feed is empty${leftOut.length > 0 ? ": every plugin is left out of it" : ""}.`);
  if (example?.plugin.dependencies.length === 0) commands = commandsOf([example], base, steps);
  else if (example) commands = await commandsForPlugin(context, { ...example.plugin, marketplace }, base);
  return {
    name: feedName(catalog.name),
    url: urlOf(catalog, steps, base),
    count: plugins.length,
    leftOut,
    example: example?.plugin.name ?? null,
    commands,
  };
}

/** Or else what is needed, and why it cannot be had. */
async function stepFor(
  context: Context,
  dependant: Step,
  { marketplace, name, range }: Dependency,
): Promise<Step | string> {
  const catalog = marketplace === null ? dependant.catalog : await attempt(() => requireCatalog(context, marketplace));
  if (isPlugportError(catalog)) return `${marketplace}/${name}, whose marketplace is not here.`;
  const {
    plugins: [plugin],
    leftOut: [missing],
  } = await listFeed(context, catalog, name);
  if (missing) return `${name}, which the feed leaves out. ${missing.reason}`;
  // Claude Code follows neither a rename nor another letter case here.
  if (plugin?.name !== name) return `${name}, which the feed of ${catalog.name} does not hold under that name.`;
  if (range !== null && !inRange(plugin.version, range))
    return `${name}@${range}, and the feed holds ${plugin.version}. A collection brings releases that fit together.`;
  return { catalog, plugin };
}

/** Installs the first of the steps with the rest, which it needs, from feeds that show all that is `wanted`. */
function commandsOf(steps: Step[], base: string, wanted = steps): Commands {
  const catalogs = new Map(wanted.map(({ catalog }) => [catalog.name, catalog]));
  const urls = Array.from(catalogs.values(), (catalog) => urlOf(catalog, wanted, base));
  const hidden = wanted.find(({ catalog, plugin }) => catalog.isHidden || !plugin.isPublic);
  const signIn = hidden ? [`git ls-remote ${shellWord(urlOf(hidden.catalog, wanted, base))}`] : [];
  const named = steps.map(({ catalog, plugin }) => [plugin.name, feedName(catalog.name)] as const);
  const clients = CLIENT_IDS.map((client) => {
    // Only Claude Code installs dependencies by itself.
    const installed = client === "claude-code" ? named.slice(0, 1) : named.toReversed();
    const adds = urls.map((url) => addCommand(client, url));
    return {
      client,
      install: [...signIn, ...adds, ...installed.map((each) => installCommand(client, ...each))],
      update: named.slice(0, 1).flatMap((each) => updateCommands(client, ...each)),
    };
  });
  return { clients, takesToken: hidden !== undefined, obstacle: null };
}

/** Git offers no token to a feed that answers without one, so a public feed has a second address that asks. */
function urlOf({ name, isHidden }: Catalog, wanted: Step[], base: string): string {
  const mustAsk = !isHidden && wanted.some(({ catalog, plugin }) => catalog.name === name && !plugin.isPublic);
  return `${base}/feeds/${mustAsk ? "signed-in/" : ""}${name}.git`;
}

function idOf({ catalog, plugin }: Step): string {
  return `${catalog.name}/${plugin.name}`;
}

function blocked(obstacle: string): Commands {
  return { clients: [], takesToken: false, obstacle };
}
