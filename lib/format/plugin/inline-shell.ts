/** Looked for anywhere and one by one, as hosts do, and in the front matter too: they differ on where it ends. */
const INLINE_SHELL = [/(?<![^\s(["'*>])!`([^`]+)`/g, /```!([^]*?)(?:```|$)/g];

/** The commands in a prompt that run before the model sees it, each with the text that it stands as. */
export function inlineShellIn(markdown: string): { command: string; written: string; at: number }[] {
  if (!markdown.includes("!`") && !markdown.includes("```!")) return [];
  return INLINE_SHELL.flatMap((pattern) =>
    Array.from(markdown.matchAll(pattern), ({ 0: written, 1: command = "", index: at }) => ({
      command: command.trim().replaceAll("\r\n", "\n"),
      written,
      at,
    })),
  );
}
