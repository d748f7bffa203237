// The folder layout that Kairo and Claude Code share.
import { basename, delimiter, dirname, join } from "node:path";
import type { RunnablePrompt } from "../../../format/plugin/runnable.ts";
import {
  on,
  type Activation,
  type Adapter,
  type Command,
  type Handler,
  type Placed,
  type Services,
} from "../../runtime/adapter.ts";
import { goesBy, loadPrompt } from "../../runtime/prompts.ts";
import type { LoadedPrompt } from "../../runtime/types.ts";
import { templateCommand } from "../common/template.ts";
import { hookHandlers } from "./hooks.ts";
import { declareServer } from "./servers.ts";
import { expandVariables, placeVariables, variablesOf, withoutSecrets, type Places } from "./variables.ts";

export function claudeAdapter(services: Services): Adapter {
  return { activate: (placed) => activate(services, placed) };
}

function activate(services: Services, placed: Placed): Activation {
  const { id, plugin, root, data, settings, isOn } = placed;
  const places: Places = { root, data, settings, project: services.project };
  const placesOf = ({ file }: RunnablePrompt, session?: string): Places => ({
    ...withoutSecrets(places),
    skill: join(root, dirname(file)),
    session,
  });
  const switchedOn = (kind: string, prompts: RunnablePrompt[]): RunnablePrompt[] =>
    prompts.filter(({ name }) => isOn(`${kind}:${name}`));
  const load = (prompt: RunnablePrompt): LoadedPrompt =>
    loadPrompt(placed, prompt, (text) => expandVariables(text, placesOf(prompt)));
  const command = (prompt: RunnablePrompt): Command =>
    templateCommand(services, placed, load(prompt), ({ sessionId = "" }) => {
      const own = placesOf(prompt, sessionId);
      return {
        text: plugin.bodies()[prompt.at] ?? "",
        inText: (text) => expandVariables(text, own),
        inShell: (text) => placeVariables(text, own),
        variables: variablesOf(own),
      };
    });

  for (const { kind, detail, file } of plugin.capabilities)
    if (kind === "unreadable")
      services.report(id, {
        severity: "warning",
        code: "unreadable",
        message: `${id}: ${detail}`,
        hint: "Tell the plugin's publisher.",
        file,
      });
  const outputStyles = switchedOn("style", plugin.prompts.outputStyles).map(load);
  const servers = plugin.servers
    .filter(({ name }) => isOn(`mcp:${name}`))
    .map((server) => declareServer(services, placed, places, server));
  const bin = plugin.capabilities.some(({ kind }) => kind === "bin") ? join(root, "bin") : null;
  return {
    skills: switchedOn("skill", plugin.prompts.skills).map(command),
    commands: switchedOn("command", plugin.prompts.commands).map(command),
    agents: switchedOn("agent", plugin.prompts.agents).map(load),
    outputStyles,
    themes: plugin.themes.map((file) => ({
      plugin: id,
      name: basename(file).replace(/\.\w+$/, ""),
      path: join(root, file),
    })),
    servers,
    handlers: [
      ...(bin ? [onPath(bin)] : []),
      ...styleHandlers(outputStyles, services.options.outputStyle),
      ...hookHandlers({ services, placed, places, servers, bin }),
    ],
  };
}

function onPath(bin: string): Handler {
  return on("shell.env", ({ env }) => {
    const rest = (env.PATH ?? process.env.PATH ?? "").split(delimiter).filter((folder) => folder && folder !== bin);
    return { patch: { env: { ...env, PATH: [bin, ...rest].join(delimiter) } } };
  });
}

function styleHandlers(styles: LoadedPrompt[], chosen: string | undefined): Handler[] {
  const style = chosen === undefined ? undefined : styles.find((each) => goesBy(each, chosen));
  return style ? [on("system.compose", ({ system }) => ({ patch: { system: [...system, style.body.trim()] } }))] : [];
}
