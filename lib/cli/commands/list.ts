import { createHost } from "../../host/index.ts";
import { present, type CommonOptions } from "../command.ts";
import { bold, table } from "../terminal.ts";
import { missingView, stateOf } from "../views/plugin.ts";

export async function list(options: CommonOptions): Promise<void> {
  const host = await createHost(options);
  present(options, await host.list(), (plugins) =>
    plugins.length > 0
      ? [...table(plugins.map((plugin) => [bold(plugin.id), plugin.version, stateOf(plugin)])), ...missingView(plugins)]
      : [`No plugin is installed in ${host.project}. Find one with \`plugport search WORDS\`.`],
  );
}
