import { isObject, JsonNode } from "../../../format/json/json-node.ts";
import { on, type Handler, type Reply } from "../../runtime/adapter.ts";
import type { Situation } from "../../runtime/points.ts";
import { openEnvironmentFile, type EnvironmentFile } from "./environment-file.ts";
import { findEvent } from "./events.ts";
import type { Firing, HookContext } from "./firing.ts";
import { matches, meetsCondition } from "./matcher.ts";

export function hookHandlers(context: HookContext): Handler[] {
  const { plugin, isOn } = context.placed;
  const unreadable = plugin.hookFaults.map(({ file, detail }) =>
    on("tool.before", () => Promise.reject(new Error(`its hooks in ${file} cannot be read. ${detail}`))),
  );
  let environmentFile: EnvironmentFile | undefined;
  const handlers = plugin.hooks.flatMap(({ event: written, matcher, type, action: declared }): Handler[] => {
    const event = isOn(`hook:${written}`) && findEvent(written);
    if (!event) return [];
    const action = JsonNode.of(declared, "");
    if (event.setsEnvironment) environmentFile ??= openEnvironmentFile(context.placed);
    const own = {
      ...context,
      event,
      type,
      action,
      environmentFile: event.setsEnvironment ? environmentFile : undefined,
    };

    function run(payload: unknown): Promise<Reply> | undefined {
      const occasion = own.event.hear(payload);
      if (!occasion || !matches(matcher, occasion) || !meetsCondition(action.get("if").text, occasion))
        return undefined;
      const situation: Situation = isObject(payload) ? payload : {};
      const input = {
        session_id: situation.sessionId ?? "",
        transcript_path: situation.transcriptPath ?? "",
        permission_mode: situation.permissionMode ?? "default",
        agent_type: situation.agent,
        ...occasion.input,
        cwd: situation.cwd || context.places.project,
        hook_event_name: own.event.name,
      };
      const reply = fire({ ...own, input }, payload);
      if (action.get("async").value !== true && action.get("asyncRewake").value !== true) return reply;
      // By its own declaration it has no say.
      context.services.track(context.placed.id, reply);
      return undefined;
    }
    return [{ point: event.point, run, isSelfTimed: true, timing: "alongside" }];
  });
  return [...unreadable, ...handlers, ...(environmentFile?.handlers ?? [])];
}

let runner: typeof import("./run-hook.ts") | undefined;

async function fire(firing: Firing, payload: unknown): Promise<Reply> {
  runner ??= await import("./run-hook.ts");
  return runner.runHook(firing, payload);
}
