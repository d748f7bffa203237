import { createHost } from "../../host/index.ts";
import { present, type CommonOptions } from "../command.ts";
import { bold } from "../terminal.ts";
import { capabilitiesView, missingView, stateOf, titleOf } from "../views/plugin.ts";

export async function trust(answer: string, options: CommonOptions): Promise<void> {
  const host = await createHost(options);
  const approved = answer === "yes" ? await host.trust() : [];
  if (answer === "no") await host.untrust();
  const trusted = await host.isTrusted();
  present(options, { project: host.project, trusted }, () => [
    [
      bold(host.project),
      trusted ? " is trusted: its enabled plugins run with your rights." : " is not trusted: its plugins do not run.",
    ],
    ...approved.flatMap((plugin) => [
      "",
      ["Approved ", titleOf(plugin), " ", stateOf(plugin)],
      ...capabilitiesView(plugin.capabilities),
    ]),
    ...missingView(approved),
  ]);
}
