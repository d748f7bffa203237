import { tool, type Plugin } from "@kodine-ai/plugin";

const MOST_FILES = 60;
/** An agent's shell has no keyboard, so a pager, an editor or a password prompt would wait for ever. */
const UNATTENDED = { GIT_PAGER: "cat", GIT_EDITOR: "true", GIT_TERMINAL_PROMPT: "0" };

export const WorkState: Plugin = ({ $, worktree }) => {
  async function git(...args: string[]): Promise<string[] | null> {
    const { exitCode, stdout } = await $`git --no-optional-locks ${args}`.cwd(worktree).nothrow().quiet();
    return exitCode === 0 ? stdout.toString().split("\n").filter(Boolean) : null;
  }

  async function describe(commits: number): Promise<string | null> {
    const [status, log] = await Promise.all([
      git("status", "--short", "--branch"),
      git("log", "--oneline", "--no-color", `--max-count=${commits}`),
    ]);
    if (status === null) return null;
    const [branch = "", ...files] = status;
    return [
      `Branch: ${branch.slice("## ".length)}`,
      files.length > 0 ? "Not committed:" : "Everything is committed.",
      ...files.slice(0, MOST_FILES),
      ...(files.length > MOST_FILES ? [`and ${files.length - MOST_FILES} more`] : []),
      ...(log?.length ? ["Latest commits:", ...log] : []),
    ].join("\n");
  }

  return {
    tool: {
      work_state: tool({
        description: "The git branch, the files that are not committed, and the latest commits, in one call.",
        args: { commits: tool.schema.number().int().min(0).max(50).default(5).describe("How many commits to list") },
        execute: async ({ commits }) => (await describe(commits)) ?? "This is not a git repository.",
      }),
    },
    async "experimental.session.compacting"(_, output) {
      const state = await describe(3);
      if (state) output.context.push(`Keep this state of the repository in the summary.\n\n${state}`);
    },
    "shell.env"(_, output) {
      output.env = { ...UNATTENDED, ...output.env };
    },
  };
};
