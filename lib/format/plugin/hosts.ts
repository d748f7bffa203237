import type { Components, HostSupport } from "../model.ts";
import { peek } from "./detect-format.ts";
import { MANIFEST_FILES } from "./fields.ts";
import type { Reading } from "./reading.ts";

interface Habits {
  host: HostSupport["host"];
  /** The folders that it takes a manifest from. */
  manifests: string[];
  needsManifest: boolean;
  ignores: (keyof Components)[];
}

/** Stands for a manifest in the root that names the Agent Plugins standard as its `$schema`. */
const STANDARD = "standard";

const HABITS: Habits[] = [
  { host: "claude-code", manifests: [".claude-plugin", "."], needsManifest: false, ignores: ["rules"] },
  {
    host: "kairo",
    manifests: [".kairo-plugin", ".claude-plugin"],
    needsManifest: false,
    ignores: ["rules", "lspServers"],
  },
  {
    host: "codex",
    manifests: [".codex-plugin", ".claude-plugin", ".cursor-plugin", STANDARD],
    needsManifest: true,
    ignores: ["agents", "outputStyles", "rules", "lspServers"],
  },
  {
    host: "copilot",
    manifests: [".plugin", ".", ".github/plugin", ".claude-plugin"],
    needsManifest: false,
    ignores: ["outputStyles", "rules"],
  },
  { host: "cursor", manifests: [".cursor-plugin"], needsManifest: true, ignores: ["outputStyles", "lspServers"] },
];

const USUAL_PLACES = /^(skills\/|commands\/|agents\/|hooks\/hooks\.json$|\.mcp\.json$|SKILL\.md$)/;

/** The hosts that find a manifest of theirs, or manage without, and that load at least one kind of component. */
export function hostsOfLayout(reading: Reading, components: Components): HostSupport[] {
  const folders = MANIFEST_FILES.filter((path) => reading.file(path)).map(
    (path) => path.slice(0, -"/plugin.json".length) || ".",
  );
  if (folders.includes(".") && peek(reading.files, "plugin.json").get("$schema").text?.includes("agent-plugins.org"))
    folders.push(STANDARD);
  const all: [string, { file: string }[]][] = Object.entries(components);
  const worksBare = folders.length === 0 || all.some(([, found]) => found.some(({ file }) => USUAL_PLACES.test(file)));
  const finders = HABITS.filter(
    ({ manifests, needsManifest }) =>
      manifests.some((folder) => folders.includes(folder)) || (!needsManifest && worksBare),
  );
  return supportOf(finders, components);
}

/** As `hostsOfLayout`, once a feed has given the plugin a manifest. */
export function hostsWithManifest(components: Components): HostSupport[] {
  return supportOf(HABITS, components);
}

function supportOf(habits: Habits[], components: Components): HostSupport[] {
  const all: [string, unknown[]][] = Object.entries(components);
  const kinds = all.filter(([, found]) => found.length > 0).map(([kind]) => kind);
  // Cursor and Copilot have events of their own, in camel case.
  const hasOthersEvents = components.hooks.every(({ event }) => /^[a-z]/.test(event));
  return habits
    .map(({ host, ignores }) => {
      const passedOver = host === "claude-code" && hasOthersEvents ? ["hooks", ...ignores] : ignores;
      return { host, ignores: passedOver.filter((kind) => kinds.includes(kind)), requires: null };
    })
    .filter(({ ignores }) => kinds.length === 0 || ignores.length < kinds.length);
}
