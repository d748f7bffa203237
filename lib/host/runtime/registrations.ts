// What the running plugins add, put together. It is built afresh whenever one starts or stops.
import { groupBy } from "../../format/group-by.ts";
import type { Format } from "../../format/model.ts";
import { quote } from "../../format/text.ts";
import type { Activation, Command, Server, Services } from "./adapter.ts";
import type { Listener } from "./dispatch.ts";
import type { Lifetime } from "./lifetime.ts";
import type { LoadedPrompt, Provider, Theme } from "./types.ts";

/** A plugin that has started, or the guards that stand in for one that could not. */
export interface Member {
  id: string;
  format: Format;
  isRunning: boolean;
  /**
   * Above 0 if a policy requires it, and highest for the system's. Higher runs later, so that no lesser plugin can change
   * a call that it has passed.
   */
  authority?: number;
  activation: Activation;
  lifetime: Lifetime;
}

export interface Registrations {
  members: Member[];
  listeners: Map<string, Listener[]>;
  servers: Server[];
  skills: Command[];
  commands: Command[];
  agents: LoadedPrompt[];
  outputStyles: LoadedPrompt[];
  themes: Theme[];
  providers: Provider[];
}

const USUAL_ORDER: Format[] = ["kodine", "claude", "superqode", "downcity"];

export function register(all: Member[], { options, report }: Pick<Services, "options" | "report">): Registrations {
  const order = [...(options.order ?? []), ...USUAL_ORDER];
  const rank = ({ format, authority = 0 }: Member): number => order.indexOf(format) + authority * order.length;
  const members = all.toSorted((a, b) => rank(a) - rank(b));
  const each = <T>(part: (activation: Activation) => T[] | undefined): T[] =>
    members.flatMap(({ activation }) => part(activation) ?? []);
  const listeners = members.flatMap(({ id, activation, lifetime }) =>
    (activation.handlers ?? []).map((handler) => ({ plugin: id, handler, lifetime })),
  );

  const providers = new Map<string, Provider>();
  for (const { replaces, ...provider } of each((activation) => activation.providers)) {
    const key = `${provider.kind} ${provider.id}`;
    const owner = providers.get(key)?.plugin;
    if (owner === undefined || replaces) providers.set(key, provider);
    else {
      const message = `The provider ${quote(provider.id)} of ${provider.plugin} is left out, since ${owner} has one of that id.`;
      report(provider.plugin, { severity: "warning", code: "name-taken", message, hint: 'Give it "replace": true.' });
    }
  }
  return {
    members,
    listeners: groupBy(listeners, ({ handler }) => handler.point),
    servers: each(({ servers }) => servers),
    skills: each(({ skills }) => skills),
    commands: each(({ commands }) => commands),
    agents: each(({ agents }) => agents),
    outputStyles: each(({ outputStyles }) => outputStyles),
    themes: each(({ themes }) => themes),
    providers: [...providers.values()],
  };
}
