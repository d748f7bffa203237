import { createHost } from "../../host/index.ts";
import { present, type CommonOptions } from "../command.ts";
import { bold, dim, table } from "../terminal.ts";
import { capabilitiesView, stateOf, titleOf } from "../views/plugin.ts";

export async function show(id: string, options: CommonOptions): Promise<void> {
  const plugin = await (await createHost(options)).show(id);
  const { skills, commands, agents } = plugin.components;
  const names = (prompts: { name: string }[]): string => prompts.map(({ name }) => name).join(", ");
  const facts = Object.entries({
    Skills: names(skills),
    Commands: names(commands),
    Agents: names(agents),
    Registry: plugin.registry,
    Source: plugin.source,
    Release: plugin.release,
    Digest: plugin.digest,
    Files: plugin.path,
  });
  present(options, plugin, () => [
    [titleOf(plugin), " ", stateOf(plugin)],
    ...(plugin.description ? [plugin.description] : []),
    "",
    ...table(facts.flatMap(([label, value]) => (value ? [[dim(label), value]] : []))),
    "",
    bold("What it runs"),
    ...capabilitiesView(plugin.capabilities, true),
  ]);
}
