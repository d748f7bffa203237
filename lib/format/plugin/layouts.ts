/** Where one family of hosts looks when the manifest does not say. Of several files, the first that is there counts. */
export interface Layout {
  hooks: string[];
  mcp: string[];
  lsp: string[];
  apps: string[];
  /** Folders of code that the host loads. */
  modules: string[];
  /** Folders that hold `agents` and `commands` in place of the root. */
  namespaces: string[];
  /** The names of the files that are prompts. */
  prompt: RegExp;
  hasRules: boolean;
  nestsSkills: boolean;
}

const CLAUDE: Layout = {
  hooks: ["hooks/hooks.json"],
  mcp: [".mcp.json"],
  lsp: [".lsp.json"],
  apps: [],
  modules: ["workflows"],
  namespaces: [],
  prompt: /\.md$/i,
  hasRules: false,
  nestsSkills: false,
};

const NAMESPACE = "com.github.copilot";

/** Copilot's, together with the Agent Plugins standard, which shares its manifest. */
const COPILOT: Layout = {
  ...CLAUDE,
  hooks: [...CLAUDE.hooks, "hooks.json", `${NAMESPACE}/hooks/hooks.json`],
  mcp: [...CLAUDE.mcp, "mcp.json", ".github/mcp.json"],
  lsp: [...CLAUDE.lsp, "lsp.json", ".github/lsp.json", `${NAMESPACE}/lsp.json`],
  modules: [...CLAUDE.modules, `${NAMESPACE}/extensions`],
  namespaces: [NAMESPACE],
};

const BY_MANIFEST: Record<string, Layout> = {
  ".codex-plugin/plugin.json": { ...CLAUDE, apps: [".app.json"], nestsSkills: true },
  ".cursor-plugin/plugin.json": {
    ...CLAUDE,
    mcp: ["mcp.json", ".mcp.json"],
    prompt: /\.(mdc?|markdown)$/i,
    hasRules: true,
  },
  ".github/plugin/plugin.json": COPILOT,
  ".plugin/plugin.json": COPILOT,
  "plugin.json": COPILOT,
};

export function layoutOf(manifestFile = ""): Layout {
  return BY_MANIFEST[manifestFile] ?? CLAUDE;
}

/**
 * One layout for each further file that some host would load. Copilot takes Claude Code's manifest, or none, and still
 * looks in its own places.
 */
export function otherLayouts(has: (path: string) => boolean): Layout[] {
  const isLoaded = (path: string): boolean => has(path) && (path !== "mcp.json" || has("plugin.json"));
  // Cursor's layout stops at `mcp.json`, and Claude Code still loads its own.
  const own = has("mcp.json") && has(".mcp.json") ? [CLAUDE] : [];
  const copilots = (["hooks", "mcp", "lsp"] as const).flatMap((kind) =>
    COPILOT[kind]
      .slice(1)
      .filter(isLoaded)
      .map((path) => ({ ...CLAUDE, [kind]: [path] })),
  );
  return [...own, ...copilots];
}
