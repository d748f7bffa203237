import type { Parts } from "./formats/parts.ts";

/** For a list's bullet and separators. */
const TOKENS_PER_ITEM = 1;
const ASCII_PER_TOKEN = 4;

/**
 * A host tells the model the name and description of each component that it may choose, in every prompt; bodies are
 * loaded on use. An MCP server's tools cost more, but only a running server can list them.
 */
export function estimateTokens(plugin: string, { prompts, components, standingText }: Parts): number {
  const offered = [...prompts.skills, ...prompts.commands, ...prompts.agents, ...prompts.rules].filter(
    ({ frontMatter }) => (frontMatter["disable-model-invocation"] ?? frontMatter.disable_model_invocation) !== "true",
  );
  const lines = [...offered, ...components.tools].map(({ name, description }) => `${plugin} ${name} ${description}`);
  return [...lines, ...standingText].reduce((sum, text) => sum + TOKENS_PER_ITEM + tokensIn(text), 0);
}

/** Other scripts take about a token for each character. */
function tokensIn(text: string): number {
  const others = text.replaceAll(/\p{ASCII}+/gu, "").length;
  return Math.ceil((text.length - others) / ASCII_PER_TOKEN) + others;
}
