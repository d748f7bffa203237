// Kodine's hooks edit their second argument. Each gets a copy, so that one which runs late can change nothing.
import { errorMessage } from "../../../format/errors.ts";
import { isObject } from "../../../format/json/json-node.ts";
import type { JsonObject } from "../../../format/model.ts";
import { quote } from "../../../format/text.ts";
import type { Handler, Reply } from "../../runtime/adapter.ts";
import { KODINE_HOOKS } from "../../runtime/native-names.ts";
import { asText, outputOf, withOutput } from "../../runtime/parts.ts";
import type { Points, Situation, Verdict } from "../../runtime/points.ts";
import { ourArguments } from "../../runtime/vocabulary.ts";
import { isFunction } from "../common/is-function.ts";
import { merged } from "../common/merged.ts";
import { fromKodineForm, inKodineForm, messageOf, modelOf, newId, permissionOf, withoutIds } from "./shapes.ts";

/** `read` makes a reply of what the hook has done to its arguments. */
interface Exchange {
  args: unknown[];
  read(): Reply;
}

interface Bridge<Payload = unknown> {
  open(payload: Payload, directory: string): Exchange | null;
}

type Bridges = { [Name in keyof typeof KODINE_HOOKS]: Bridge<Points[(typeof KODINE_HOOKS)[Name]]>["open"] };

const STATUSES = new Map<unknown, Verdict>([
  ["allow", "allow"],
  ["ask", "ask"],
  ["deny", "block"],
]);

function editing<Output extends object>(
  input: JsonObject,
  given: Output,
  patchOf: (output: Output) => JsonObject,
): Exchange {
  const output = structuredClone(given);
  return { args: [input, output], read: () => ({ patch: patchOf(structuredClone(output)) }) };
}

function inChat(situation: Situation): JsonObject {
  const { sessionId: sessionID = "", agent = "", provider: id = "" } = situation;
  return {
    sessionID,
    agent,
    model: modelOf(situation),
    provider: { id, info: { id } },
    message: messageOf(situation, "user", []).info,
  };
}

const BRIDGES: Bridges = {
  // It may hold functions, as a provider's options do, which structuredClone refuses.
  config({ config }) {
    const edited = merged(config);
    return { args: [edited], read: () => ({ patch: { config: edited } }) };
  },
  "chat.message"(prompt) {
    const { info: message, parts } = messageOf(prompt, "user", prompt.parts);
    const input = { sessionID: message.sessionID, agent: prompt.agent, model: message.model, messageID: message.id };
    return editing(input, { message, parts }, (output) => ({ parts: withoutIds(output.parts) }));
  },
  "command.execute.before": ({ name = "", arguments: args = "", sessionId = "", parts }) =>
    editing({ command: name, sessionID: sessionId, arguments: args }, { parts }, (output) => output),
  "experimental.chat.system.transform": (payload) =>
    editing({ sessionID: payload.sessionId, model: modelOf(payload) }, { system: payload.system }, (output) => output),
  "tool.definition": ({ name = "", description, schema }) =>
    editing({ toolID: name }, { description, parameters: schema }, (output) => ({
      ...output,
      schema: output.parameters,
    })),
  "experimental.chat.messages.transform"(payload) {
    const messages = payload.messages.map((message, at) => inKodineForm(payload, message, at));
    const originals = new Map(messages.map(({ info }, at) => [info.id, payload.messages[at]]));
    return editing({}, { messages }, (output) => ({
      messages: output.messages.map((edited) => fromKodineForm(edited, originals.get(edited.info.id))),
    }));
  },
  "chat.params": (payload) =>
    editing(inChat(payload), { options: {}, ...payload.params }, ({ options, ...rest }) => ({
      params: { ...rest, ...(("options" in payload.params || Object.keys(options).length > 0) && { options }) },
    })),
  "chat.headers": (payload) => editing(inChat(payload), { headers: payload.headers }, (output) => output),
  "experimental.text.complete": ({ sessionId = "", text }) =>
    editing({ sessionID: sessionId, messageID: newId("msg"), partID: newId("prt") }, { text }, (output) => output),
  "tool.execute.before": ({ tool = "", sessionId = "", callId = "", args }) =>
    editing({ tool, sessionID: sessionId, callID: callId }, { args }, (output) => ({
      args: isObject(output.args) ? ourArguments(tool, output.args) : (output.args ?? null),
    })),
  "permission.ask"(request) {
    let said: unknown;
    const current = (request.verdict ?? "ask") === "ask" ? "ask" : "allow";
    // Setting it to ask counts even when it was that, so that another plugin cannot allow what this one asks about.
    const output = {
      get status() {
        return said ?? current;
      },
      set status(status) {
        said = status;
      },
    };
    function read(): Reply {
      if (said === "allow" && current === "allow") return {};
      const verdict = STATUSES.get(said);
      if (!verdict && said !== undefined)
        throw new Error(`it set the status to ${quote(said)}, and not to allow, ask or deny`);
      return {
        verdict,
        reason:
          verdict === "block" ? "A plugin denies it." : verdict === "ask" ? "A plugin wants it confirmed." : undefined,
      };
    }
    return { args: [permissionOf(request), output], read };
  },
  "shell.env": ({ cwd, sessionId, callId, env }, directory) =>
    editing({ cwd: cwd || directory, sessionID: sessionId, callID: callId }, { env }, (output) => output),
  "tool.execute.after"({ tool = "", sessionId = "", callId = "", args = {}, status = "ok", result }) {
    if (status !== "ok") return null;
    const { title = "", metadata = {} } = typeof result === "string" ? {} : result;
    const input = { tool, sessionID: sessionId, callID: callId, args: structuredClone(args) };
    return editing(input, { title, output: outputOf(result), metadata }, (output) => {
      const text = withOutput(result, asText(output.output));
      const isPlain = output.title === title && asText(output.metadata) === asText(metadata);
      return { result: isPlain ? text : { ...(typeof text === "string" ? null : text), ...output } };
    });
  },
  "experimental.session.compacting": ({ sessionId = "", context, prompt }) =>
    editing({ sessionID: sessionId }, { context, prompt }, (output) => output),
  "experimental.compaction.autocontinue": (payload) =>
    editing(
      { ...inChat(payload), overflow: payload.trigger === "overflow" },
      { enabled: payload.autoContinue },
      ({ enabled }) => ({
        autoContinue: enabled,
      }),
    ),
};

const SMALL_MODEL = "experimental.provider.small_model";
const POINTS: Record<string, string> = { ...KODINE_HOOKS, [SMALL_MODEL]: SMALL_MODEL };
const ALL: [string, Bridge][] = [
  ...Object.entries(BRIDGES).map(([name, open]): [string, Bridge] => [name, { open }]),
  [SMALL_MODEL, { open: (payload) => editing(isObject(payload) ? payload : {}, {}, (output) => output) }],
];

export const HOOK_NAMES = [...Object.keys(POINTS), "event", "tool", "auth", "provider", "dispose"];

/** A throw refuses what the hook was asked about. */
export function hookHandlers(hooks: JsonObject, directory: string, isOn: (component: string) => boolean): Handler[] {
  return ALL.flatMap(([name, bridge]): Handler[] => {
    const hook = hooks[name];
    if (!isFunction(hook) || !isOn(`hook:${name}`)) return [];
    async function run(payload: unknown): Promise<Reply | undefined> {
      const exchange = bridge.open(payload, directory);
      try {
        if (exchange && isFunction(hook)) await hook.apply(hooks, exchange.args);
      } catch (error) {
        return { verdict: "block", reason: errorMessage(error) };
      }
      return exchange?.read();
    }
    return [{ point: POINTS[name] ?? name, run }];
  });
}
