import type { Identity } from "../../format/accounts.ts";
import { PlugportError } from "../../format/errors.ts";
import type { Trust } from "../../format/model.ts";
import type { Job, Marketplace } from "../../format/reports.ts";
import { plural } from "../../format/text.ts";
import { present, type CommonOptions } from "../command.ts";
import { followJob, watchJob } from "../follow-job.ts";
import { openClient } from "../open-client.ts";
import { bold, dim, styled, table } from "../terminal.ts";
import { typedSource } from "../typed-source.ts";
import { indexReportView } from "../views/index-report.ts";

interface AddOptions extends CommonOptions {
  name?: string;
  trust?: Trust;
  dryRun?: boolean;
  yes?: boolean;
}

/** A publisher at a terminal sees the report first, since a name and its versions cannot be given back. */
export async function add(source: string, options: AddOptions): Promise<void> {
  const { name, trust, dryRun, yes, json = false } = options;
  const body = { source: typedSource(source), name, trust };
  const client = openClient(options);
  const mayAsk = !yes && !json && process.stdin.isTTY && process.stderr.isTTY;
  if (dryRun || (mayAsk && !(await client.call<Identity>("GET", "/me")).scopes.includes("admin"))) {
    const report = await followJob(
      client,
      await client.call<Job>("POST", "/marketplaces", { ...body, dryRun: true }),
      json,
    );
    present(options, report, () => indexReportView(report, client.url));
    if (dryRun) return;
    if (!(await (await import("../prompt.ts")).askYesOrNo(`Publish it as ${report.marketplace}?`)))
      throw new PlugportError("not-published", "Nothing was published.", "Run it again when you are ready.");
  }
  await index(options, "/marketplaces", body);
}

export async function verify(name: string, options: CommonOptions): Promise<void> {
  const client = openClient(options);
  await watchJob(client, await client.call<Job>("POST", `${pathOf(name)}/verify`), options.json ?? false);
  const { report: _, ...marketplace } = await client.call<Marketplace & { report: unknown }>("GET", pathOf(name));
  const how =
    marketplace.proof === "github" ? "your permission to push" : "the code, which must stay in the repository";
  present(options, marketplace, () => [
    ["You manage ", bold(marketplace.name), `, by ${how}. It is listed as ${marketplace.trust}.`],
    styled("cyan", `${client.url}/dashboard/${marketplace.name}`),
  ]);
}

export async function set(name: string, options: CommonOptions & { trust?: string; audience?: string }): Promise<void> {
  const [trust, audience] = [options.trust, options.audience].map((word) => (word === "auto" ? null : word));
  const marketplace = await openClient(options).call<Marketplace>("PATCH", pathOf(name), { trust, audience });
  const seen =
    audience === undefined ? "" : ` What took credentials is shown to ${audience ?? "whom the registry's mode says"}.`;
  present(options, marketplace, () => [[bold(marketplace.name), ` is listed as ${marketplace.trust}.${seen}`]]);
}

export async function sync(name: string, options: CommonOptions): Promise<void> {
  await index(options, `${pathOf(name)}/sync`);
}

export async function list(options: CommonOptions): Promise<void> {
  const { marketplaces } = await openClient(options).call<{ marketplaces: Marketplace[] }>("GET", "/marketplaces");
  present(options, marketplaces, () => {
    if (marketplaces.length === 0) return ["No marketplace is listed. Add one with `plugport marketplace add SOURCE`."];
    const rows = table(
      marketplaces.map(({ name, collection, trust, pluginCount, source }) => [
        bold(name),
        collection ? "collection" : trust,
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
  const rule = removal.nameFreed ? "Another source may now take its name." : "Its name stays taken.";
  present(options, removal, () => [["Removed ", bold(removal.name), `. ${rule}`]]);
}

async function index(options: CommonOptions, path: string, body?: unknown): Promise<void> {
  const client = openClient(options);
  const report = await followJob(client, await client.call<Job>("POST", path, body), options.json ?? false);
  const { name, trust, source, proof } = await client.call<Marketplace>("GET", pathOf(report.marketplace));
  const mayProve = body !== undefined && !proof && (await client.call<Identity>("GET", "/me")).role === "member";
  present(options, report, () => [
    ...indexReportView(report, client.url),
    dim(`It is listed as ${trust}${source ? `, from ${source}` : ""}.`),
    ...(mayProve ? [`If the repository is yours, have it verified: plugport marketplace verify ${name}`] : []),
  ]);
}

function pathOf(name: string): string {
  return `/marketplaces/${encodeURIComponent(name)}`;
}
