import type { Trust } from "../../format/model.ts";
import type { Job, Marketplace } from "../../format/reports.ts";
import { plural } from "../../format/text.ts";
import { present, type CommonOptions } from "../command.ts";
import { followJob } from "../follow-job.ts";
import { openClient } from "../open-client.ts";
import { bold, dim, styled, table } from "../terminal.ts";
import { typedSource } from "../typed-source.ts";
import { indexReportView } from "../views/index-report.ts";

export async function add(source: string, options: CommonOptions & { name?: string; trust?: Trust }): Promise<void> {
  await index(options, "/marketplaces", { source: typedSource(source), name: options.name, trust: options.trust });
}

export async function sync(name: string, options: CommonOptions): Promise<void> {
  await index(options, `${pathOf(name)}/sync`);
}

export async function list(options: CommonOptions): Promise<void> {
  const { marketplaces } = await openClient(options).call<{ marketplaces: Marketplace[] }>("GET", "/marketplaces");
  present(options, marketplaces, () => {
    if (marketplaces.length === 0) return ["No marketplace is listed. Add one with `plugport marketplace add SOURCE`."];
    const rows = table(
      marketplaces.map(({ name, trust, pluginCount, source }) => [
        bold(name),
        trust,
        plural(pluginCount, "plugin"),
        dim(source ?? ""),
      ]),
    );
    return marketplaces.flatMap(({ error }, at) => [
      rows[at] ?? [],
      ...(error ? [styled("red", `  The last sync failed. ${error}`)] : []),
    ]);
  });
}

export async function remove(name: string, options: CommonOptions & { freeName?: boolean }): Promise<void> {
  const removal = await openClient(options).call<{ name: string; nameFreed: boolean }>(
    "DELETE",
    `${pathOf(name)}?freeName=${options.freeName ?? false}`,
  );
  const rule = removal.nameFreed ? "Another source may now take its name." : "Its name still belongs to its source.";
  present(options, removal, () => [["Removed ", bold(removal.name), `. ${rule}`]]);
}

async function index(options: CommonOptions, path: string, body?: unknown): Promise<void> {
  const client = openClient(options);
  const report = await followJob(client, await client.call<Job>("POST", path, body), options.json ?? false);
  const { trust, source } = await client.call<Marketplace>("GET", pathOf(report.marketplace));
  present(options, report, () => [
    ...indexReportView(report, client.url),
    dim(`It is listed as ${trust}${source ? `, from ${source}` : ""}.`),
  ]);
}

function pathOf(name: string): string {
  return `/marketplaces/${encodeURIComponent(name)}`;
}
