import { present } from "../command.ts";
import { withHost, type HostFlags } from "../open-host.ts";
import { bold } from "../terminal.ts";
import { nextStepsView, pluginView } from "../views/plugin.ts";

export function trust(answer: string, flags: HostFlags): Promise<void> {
  return withHost(flags, async (host) => {
    const approved = answer === "yes" ? await host.trust() : [];
    if (answer === "no") await host.untrust();
    const trusted = await host.isTrusted();
    present(flags, { project: host.project, trusted }, () => [
      [
        bold(host.project),
        trusted ? " is trusted: its enabled plugins run with your rights." : " is not trusted: its plugins do not run.",
      ],
      ...approved.flatMap((plugin) => ["", ...pluginView("Approved ", plugin)]),
      ...(approved.some(({ foundIn }) => foundIn)
        ? ["", "What is found in Kodine's or SuperQode's own files runs as it is at each start, without asking again."]
        : []),
      ...nextStepsView(approved),
    ]);
  });
}
