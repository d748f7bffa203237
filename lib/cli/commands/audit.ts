import { groupBy } from "../../format/group-by.ts";
import { plural } from "../../format/text.ts";
import type { AuditedPlugin } from "../../host/index.ts";
import { present } from "../command.ts";
import { withHost, type HostFlags } from "../open-host.ts";
import { bold, dim, styled, table, type Part } from "../terminal.ts";
import { diagnosticsView, tallyOf } from "../views/index-report.ts";
import { scopeOf } from "../views/plugin.ts";

export async function audit(flags: HostFlags): Promise<void> {
  const report = await withHost(flags, (host) => host.audit());
  if (!report.ok) process.exitCode = 1;
  const { plugins, problems } = report;
  const byPlugin = groupBy(problems, ({ plugin, scope }) => plugin && `${scope} ${plugin}`);
  const rows = table(
    plugins.map((plugin) => [
      bold(plugin.id),
      plugin.version ?? "",
      statusOf(plugin),
      plugin.trust ?? "",
      scopeOf(plugin),
    ]),
  );
  present(flags, report, () => [
    ...plugins.flatMap(({ id, scope }, at) => [
      rows[at] ?? [],
      ...diagnosticsView(byPlugin.get(`${scope} ${id}`) ?? [], "  "),
    ]),
    ...diagnosticsView(byPlugin.get(null) ?? [], ""),
    `Audited ${plural(plugins.length, "plugin")}, and found ${tallyOf(problems)}.`,
  ]);
}

function statusOf({ status, registry }: AuditedPlugin): Part {
  if (status === "unchecked") return dim(registry ? "not checked" : "no registry to ask");
  return styled(status === "active" ? "green" : status === "revoked" ? "red" : "yellow", status);
}
