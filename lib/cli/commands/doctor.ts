import { groupBy } from "../../format/group-by.ts";
import { plural } from "../../format/text.ts";
import type { DoctorReport } from "../../host/index.ts";
import { present } from "../command.ts";
import { withHost, type HostFlags } from "../open-host.ts";
import { dim, styled } from "../terminal.ts";
import { diagnosticsView, tallyOf } from "../views/index-report.ts";

export async function doctor(path: string | undefined, flags: HostFlags & { runtime?: boolean }): Promise<void> {
  const leave = flags.runtime ? (await import("../open-runtime.ts")).containPlugins(flags) : null;
  try {
    show(await withHost(flags, (host) => host.doctor({ path, runtime: flags.runtime })), flags);
  } finally {
    await leave?.();
  }
}

function show(report: DoctorReport, flags: HostFlags): void {
  if (!report.ok) process.exitCode = 1;
  const { plugins, problems, started } = report;
  const byPlugin = groupBy(problems, ({ plugin }) => plugin);
  present(flags, report, () => [
    ...diagnosticsView(byPlugin.get(null) ?? [], ""),
    ...plugins.flatMap((id) => {
      const own = byPlugin.get(id) ?? [];
      const mark = own.some(({ severity }) => severity === "error") ? styled("red", "FAIL") : styled("green", "OK  ");
      const state = started ? dim(started.includes(id) ? "  started" : "  not started") : "";
      return [[mark, ` ${id}`, state], ...diagnosticsView(own, "     ")];
    }),
    `Checked ${plural(plugins.length, "plugin")}, and found ${tallyOf(problems)}.`,
  ]);
}
