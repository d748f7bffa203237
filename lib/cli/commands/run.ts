import { PlugportError } from "../../format/errors.ts";
import { isObject } from "../../format/json/json-node.ts";
import { quote } from "../../format/text.ts";
import type { Ports } from "../../host/index.ts";
import { present } from "../command.ts";
import { isInteractive } from "../open-host.ts";
import { readData, withRuntime, type RuntimeFlags } from "../open-runtime.ts";
import { bold, dim, print, styled } from "../terminal.ts";

const askAtTerminal: Ports["ask"] = async ({ tool = "", args, reason = "" }) => {
  print([...reason.split("\n"), [bold(tool), ` ${JSON.stringify(args)}`]], process.stderr);
  return (await (await import("../prompt.ts")).askYesOrNo("Let this call go ahead?")) === true;
};

export async function run(
  id: string,
  name: string,
  words: string[],
  flags: RuntimeFlags & { data: string },
): Promise<void> {
  const data = await readData(flags.data);
  if (!isObject(data))
    throw new PlugportError(
      "invalid-payload",
      `--data is ${quote(data)}, not an object.`,
      `Write --data '{"name":"value"}'.`,
    );
  await withRuntime(flags, isInteractive() ? { ask: askAtTerminal } : {}, async (runtime) => {
    const result = await runtime.run(id, name, data, words);
    const text = typeof result.data === "string" ? result.data : JSON.stringify(result.data, null, 2);
    present(flags, result, () => (text ? text.replace(/\n$/, "").split("\n") : []));
    const remarks = [...(result.context ?? []), ...(result.halt === undefined ? [] : [`Stop: ${result.halt}`])];
    print(remarks.flatMap((remark) => remark.split("\n")).map(dim), process.stderr);
    if (result.success) return;
    process.exitCode = 1;
    print(
      (result.error ?? "").split("\n").map((line, at) => [at === 0 ? styled("red", "plugport: ") : "", line]),
      process.stderr,
    );
  });
}
