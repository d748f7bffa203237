// Kodine's configuration, and the commands and agents that a plugin's `config` hook adds to it.
import { isDeepStrictEqual } from "node:util";
import { errorMessage, isPlugportError } from "../../../format/errors.ts";
import { isObject, JsonNode } from "../../../format/json/json-node.ts";
import type { JsonObject } from "../../../format/model.ts";
import { readKodineConfig } from "../../install/discovery/kodine-config.ts";
import { kodinePlaces } from "../../install/discovery/places.ts";
import type { Activation, Placed, Services } from "../../runtime/adapter.ts";
import type { LoadedPrompt } from "../../runtime/types.ts";
import { isFunction } from "../common/is-function.ts";
import { merged } from "../common/merged.ts";
import { templateCommand } from "../common/template.ts";

/** The user's, with the project's laid over it. */
export function mergedConfig({ project, isTrusted }: Services): JsonObject {
  const paths = (isTrusted() ? (["user", "project"] as const) : (["user"] as const)).flatMap(
    (scope) => kodinePlaces(project, scope).configs,
  );
  return merged(
    ...paths.map((path) => {
      try {
        return readKodineConfig(path).value;
      } catch (error) {
        // It was reported when plugins were looked for in it.
        if (isPlugportError(error)) return {};
        throw error;
      }
    }),
  );
}

/** Calls the `config` hooks once. One that fails is only reported. */
export async function configure(
  services: Services,
  placed: Placed,
  all: JsonObject[],
  config: JsonObject,
): Promise<Pick<Activation, "commands" | "agents">> {
  const { id, root, plugin, isOn } = placed;
  const before = JsonNode.of(merged(config), "");
  for (const hooks of isOn("hook:config") ? all : []) {
    try {
      if (isFunction(hooks.config)) await hooks.config(config);
    } catch (error) {
      const message = `A hook of ${id} failed: ${errorMessage(error)}`;
      services.report(id, { severity: "warning", code: "hook-failed", message, hint: "It is its config hook." });
    }
  }
  const path = `${root}/${plugin.capabilities.find(({ kind }) => kind === "module")?.file}`;
  const added = (kind: string, textKey: string): LoadedPrompt[] =>
    JsonNode.of(config[kind], "")
      .entries()
      .filter(
        ([name, { value }]) => !isDeepStrictEqual(value, before.get(kind).get(name).value) && isOn(`${kind}:${name}`),
      )
      .map(([name, { value }]) => {
        const { [textKey]: body, ...frontMatter } = isObject(value) ? value : {};
        const description = typeof frontMatter.description === "string" ? frontMatter.description : "";
        return { plugin: id, name, description, path, frontMatter, body: typeof body === "string" ? body : "" };
      });
  return {
    agents: added("agent", "prompt"),
    commands: added("command", "template").map((prompt) =>
      templateCommand(services, placed, prompt, () => ({
        text: prompt.body,
        inText: String,
        inShell: String,
        variables: {},
      })),
    ),
  };
}
