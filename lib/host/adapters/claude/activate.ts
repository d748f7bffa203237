import { join } from "node:path";
import type { Capability, Diagnostic } from "../../../format/model.ts";
import { isUnreadableHooks } from "../../../format/plugin/hooks.ts";
import type { Plugin } from "../../../format/plugin/read-plugin.ts";
import type { Prompt } from "../../../format/plugin/read-prompt.ts";
import type { Guard } from "../../runtime/dispatch.ts";
import type { Processes } from "../../runtime/processes.ts";
import type { LoadedPrompt } from "../../runtime/types.ts";
import { runHook } from "./run-hook.ts";
import { expandVariables, type Places } from "./variables.ts";

export interface Activation {
  skills: LoadedPrompt[];
  commands: LoadedPrompt[];
  guards: Guard[];
  diagnostics: Diagnostic[];
}

const BEFORE_TOOL = /^(PreToolUse|PRE_ACTING)\b/i;

export function activate(id: string, plugin: Plugin, places: Places, processes: Processes): Activation {
  // A prompt goes to the model, so it is given no secret.
  const open = { ...places, settings: new Map([...places.settings].filter(([{ sensitive }]) => !sensitive)) };
  const load = ({ name, description, file, frontMatter, body }: Prompt): LoadedPrompt => ({
    plugin: id,
    name,
    description,
    path: join(places.root, file),
    frontMatter,
    body: expandVariables(body, open),
  });
  return {
    skills: plugin.prompts.skills.map(load),
    commands: plugin.prompts.commands.map(load),
    guards: [
      ...plugin.hookFaults.map(({ file, detail }): Guard => ({
        plugin: id,
        check: () => Promise.reject(new Error(`its hooks in ${file} cannot be read. ${detail}`)),
      })),
      ...plugin.hooks
        .filter(({ event }) => BEFORE_TOOL.test(event))
        .map((hook): Guard => ({ plugin: id, check: (call) => runHook(hook, call, places, processes) })),
    ],
    diagnostics: plugin.capabilities
      .filter(({ kind }) => kind === "unreadable")
      .map(({ detail, file }) => ({
        severity: "warning",
        code: "unreadable",
        message: `${id}: ${detail}`,
        hint: "Tell the plugin's publisher.",
        file,
      })),
  };
}

export function mayGuard(capability: Capability): boolean {
  return isUnreadableHooks(capability) || (capability.kind === "hook" && BEFORE_TOOL.test(capability.label ?? ""));
}
