import { parseJson } from "../../format/json/parse-json.ts";
import type { Verdict } from "../../host/index.ts";
import { checkEvent } from "../../host/runtime/check-event.ts";
import { interrupted, present, type CommonOptions } from "../command.ts";
import { offerTrust, withHost } from "../open-host.ts";
import { dim, print, styled, type Part } from "../terminal.ts";
import { diagnosticsView } from "../views/index-report.ts";

const VERDICTS: Record<Verdict, Part> = {
  continue: styled("green", "continue"),
  allow: styled("green", "allow"),
  ask: styled("yellow", "ask"),
  block: styled("red", "block"),
};

export async function emit(point: string, options: CommonOptions & { data: string }): Promise<void> {
  const payload = parseJson(Buffer.from(options.data), "--data").value;
  checkEvent(point, payload);
  const runtime = await withHost(options, async (host) => {
    const first = await host.start();
    if (!first.diagnostics.some(({ code }) => code === "project-untrusted") || !(await offerTrust(host))) return first;
    await first.close();
    return host.start();
  });
  print(diagnosticsView(runtime.diagnostics, ""), process.stderr);
  void interrupted().then(() => {
    process.exitCode = 1;
    return runtime.close();
  });
  try {
    present(options, await runtime.emit("tool.before", payload), (outcome) => [
      [VERDICTS[outcome.verdict], outcome.plugin ? dim(` by ${outcome.plugin}`) : ""],
      ...(outcome.reason?.split("\n").map((line) => `  ${line}`) ?? []),
      ...(outcome.payload === payload ? [] : [[dim("  arguments: "), JSON.stringify(outcome.payload.args)]]),
      ...outcome.context.map((text) => [dim("  context: "), text]),
    ]);
  } finally {
    await runtime.close();
  }
}
