import { splitFrontMatter, type FrontMatter } from "./front-matter.ts";

/** All that a prompt's text says, whichever plugin it is read for. */
export interface PromptText extends FrontMatter {
  /** Commands that run before the model sees the prompt. */
  shell: string[];
  fault: "too-large" | "not-utf-8" | null;
}

/** Looked for anywhere and one by one, as hosts do, and in the front matter too: they differ on where it ends. */
const INLINE_SHELL = [/(?<![^\s(["'*>])!`([^`]+)`/g, /```!([^]*?)(?:```|$)/g];

export function scanPrompt(markdown: string): PromptText {
  if (markdown.includes("\0"))
    return { fields: {}, body: "", looseKeys: [], shell: shellIn(markdown), fault: "not-utf-8" };
  const parts = splitFrontMatter(markdown);
  return {
    ...(parts ?? { fields: {}, body: markdown, looseKeys: [] }),
    shell: shellIn(markdown),
    fault: parts ? null : "too-large",
  };
}

function shellIn(markdown: string): string[] {
  if (!markdown.includes("!`") && !markdown.includes("```!")) return [];
  return INLINE_SHELL.flatMap((pattern) =>
    Array.from(markdown.matchAll(pattern), ([, command = ""]) => command.trim().replaceAll("\r\n", "\n")),
  );
}
