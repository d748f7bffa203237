import { join } from "node:path";
import { nameKey, nameOf } from "../../format/identity.ts";
import type { RunnablePrompt } from "../../format/plugin/runnable.ts";
import type { Command, Placed } from "./adapter.ts";
import type { LoadedPrompt } from "./types.ts";

/** `fill` is called when the body is first read. */
export function loadPrompt(
  { id, root, plugin }: Placed,
  { name, description, file, frontMatter, at }: RunnablePrompt,
  fill: (body: string) => string = String,
): LoadedPrompt {
  let body: string | undefined;
  return {
    plugin: id,
    name,
    description,
    path: join(root, file),
    frontMatter,
    get body() {
      return (body ??= fill(plugin.bodies()[at] ?? ""));
    },
  };
}

/** For a prompt in which nothing runs. */
export function textCommand(prompt: LoadedPrompt): Command {
  return {
    prompt,
    kind: "prompt",
    draft: (args) => (args.trim() ? `${prompt.body.trimEnd()}\n\nARGUMENTS: ${args}` : prompt.body),
    finish: (draft) => Promise.resolve(draft),
  };
}

/** By its name alone, or after its plugin's id or name and a colon. */
export function goesBy({ plugin, name }: Pick<LoadedPrompt, "plugin" | "name">, typed: string): boolean {
  return [name, `${plugin}:${name}`, `${nameOf(plugin)}:${name}`].some((each) => nameKey(each) === nameKey(typed));
}
