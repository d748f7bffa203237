import { fileURLToPath } from "node:url";
import { DEFAULT_REGISTRY } from "../../format/defaults.ts";
import { errorMessage } from "../../format/errors.ts";
import type { Job } from "../../format/reports.ts";
import { serve as startServer, type RunningServer } from "../../server/serve.ts";
import { plugportHome } from "../../sources/home.ts";
import { announceLocalRegistry } from "../../sources/local-registry.ts";
import { createRegistryClient } from "../../sources/registry-client.ts";
import { interrupted, present, type CommonOptions } from "../command.ts";
import { followJob } from "../follow-job.ts";
import { printFailure } from "../print-failure.ts";
import { bold, dim, print, styled, type Line } from "../terminal.ts";
import { typedSource } from "../typed-source.ts";
import { indexReportView } from "../views/index-report.ts";

export interface ServeOptions extends CommonOptions {
  port: number;
  host: string;
  data?: string;
}

export async function serve(typed: string[], options: ServeOptions): Promise<void> {
  const sources = typed.map(typedSource);
  const stop = interrupted();
  const server = await startServer({
    ...options,
    packageRoot: fileURLToPath(new URL("..", import.meta.url)),
    onListening: announce,
  });
  present(options, { url: server.url, data: server.dataFolder, setupUrl: server.setupUrl }, () => welcome(server));

  const client = createRegistryClient({ url: server.url, token: server.operatorToken });
  let stopping = false;
  const add = async (source: string): Promise<void> => {
    const report = await followJob(
      client,
      await client.call<Job>("POST", "/marketplaces", { source }),
      options.json ?? false,
    );
    present(options, report, () => ["", ...indexReportView(report, server.url)]);
  };
  // A source that fails is reported, and the server goes on.
  for (const source of sources) add(source).catch((error: unknown) => stopping || printFailure(error, options));

  await stop;
  stopping = true;
  await server.close();
}

function announce(url: string, token: string): void {
  try {
    process.once("exit", announceLocalRegistry(plugportHome(), { url, token }));
  } catch (error) {
    print(
      [`Other commands will need PLUGPORT_REGISTRY and PLUGPORT_TOKEN to find this registry: ${errorMessage(error)}`],
      process.stderr,
    );
  }
}

function welcome({ url, publicUrl, dataFolder, setupUrl }: RunningServer): Line[] {
  // A checkout's command is not on the PATH, but npx finds it from the checkout's folder.
  const inCheckout = process.env.npm_lifecycle_event === "start";
  const command = inCheckout || process.env.npm_command === "exec" ? "npx plugport" : "plugport";
  return [
    [bold("Plugport"), " is running at ", styled("cyan", url), publicUrl ? ` for ${publicUrl}` : ""],
    dim(`Its data is in ${dataFolder}. Ctrl-C stops it.`),
    ...(setupUrl
      ? [
          "",
          "To make the operator's account, open this link. It works once, for a day:",
          ["  ", styled("cyan", setupUrl)],
        ]
      : []),
    "",
    `Try this in another terminal${inCheckout ? ", in this folder" : ""}:`,
    `  ${command} search guard${url === DEFAULT_REGISTRY ? "" : ` --registry ${url}`}`,
    ...(inCheckout ? [dim("To use `plugport` in your own projects, run `npm link` here.")] : []),
  ];
}
