import { splitFrontMatter, type FrontMatter } from "./front-matter.ts";
import { inlineShellIn } from "./inline-shell.ts";

/** All that a prompt's text says, whichever plugin it is read for. */
export interface PromptText extends FrontMatter {
  /** Commands that run before the model sees the prompt. */
  shell: string[];
  fault: "too-large" | "not-utf-8" | null;
}

export function scanPrompt(markdown: string): PromptText {
  if (markdown.includes("\0"))
    return {
      fields: {},
      body: "",
      looseKeys: [],
      shell: inlineShellIn(markdown).map(({ command }) => command),
      fault: "not-utf-8",
    };
  const parts = splitFrontMatter(markdown);
  return {
    ...(parts ?? { fields: {}, body: markdown, looseKeys: [] }),
    shell: inlineShellIn(markdown).map(({ command }) => command),
    fault: parts ? null : "too-large",
  };
}
