import { isObject } from "../../format/json/json-node.ts";
import type { Message, Mode, Outcome, Verdict } from "../../host/index.ts";
import { isSame } from "../../host/install/state/is-same.ts";
import { present } from "../command.ts";
import { readData, withRuntime, type RuntimeFlags } from "../open-runtime.ts";
import { dim, styled, type Line, type Part } from "../terminal.ts";

const VERDICTS: Record<Verdict, Part> = {
  continue: styled("green", "continue"),
  allow: styled("green", "allow"),
  ask: styled("yellow", "ask"),
  block: styled("red", "block"),
};

export async function emit(point: string, flags: RuntimeFlags & { data: string; mode?: Mode }): Promise<void> {
  const payload = await readData(flags.data);
  // With no session to add to, what a plugin adds is shown as context.
  const added: Message[] = [];
  const messages = { list: () => added, add: (_: string, message: Message) => added.push(message) };
  await withRuntime(flags, { messages }, async (runtime) => {
    const outcome = await runtime.emit(point, payload, { mode: flags.mode });
    await runtime.drain();
    outcome.context.push(...added.map(({ content }) => content));
    present(flags, outcome, () => outcomeView(outcome, payload));
  });
}

function outcomeView(
  { verdict, plugin, reason, payload, context, halt, details }: Outcome<unknown>,
  given: unknown,
): Line[] {
  const labelled = (label: string, text: string): Line[] =>
    text.split("\n").map((line, at) => [dim(at === 0 ? `  ${label}: ` : "    "), line]);
  const fields =
    isObject(payload) && isObject(given)
      ? Object.entries(payload).filter(([key]) => key !== "parts" || !("text" in payload))
      : null;
  const isNew = ([key, value]: [string, unknown]): boolean =>
    isObject(given) &&
    (key in given ? !isSame(value, given[key]) : !/^(""|\[\]|\{\}|true)$/.test(JSON.stringify(value)));
  const changed = fields?.filter(isNew) ?? (isSame(payload, given) ? [] : [["value", payload] as const]);
  return [
    [VERDICTS[verdict], plugin ? dim(` by ${plugin}`) : ""],
    ...(reason?.split("\n").map((line) => `  ${line}`) ?? []),
    ...[...changed, ...Object.entries(details ?? {})].flatMap(([key, value]) => labelled(key, JSON.stringify(value))),
    ...context.flatMap((text) => labelled("context", text)),
    ...(halt === undefined ? [] : labelled("halt", halt)),
  ];
}
