// Kodine and Downcity plugins are JavaScript or TypeScript, and run in this process.
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, join } from "node:path";
import { createJiti } from "jiti";
import { errorMessage, PlugportError } from "../../../format/errors.ts";
import { decodeText } from "../../../format/text.ts";
import type { Placed, Services } from "../../runtime/adapter.ts";
import * as downcity from "../downcity/index.ts";
import * as kodine from "../kodine/index.ts";
import { adoptChildren } from "./adopt-children.ts";

const NEEDS_BUN = /\bBun is not defined|Cannot find (module|package) ['"]bun(:\w+)?['"]|protocol 'bun:'/;

/** What each of a plugin's entry files exports. Each is evaluated afresh, so no two runtimes share its state. */
export async function loadModules(
  { home, project }: Services,
  placed: Placed,
): Promise<{ file: string; exports: Record<string, unknown> }[]> {
  const { plugin, root, lifetime } = placed;
  const files = plugin.capabilities
    .filter(({ kind }) => kind === "module")
    .map(({ file }) => realpathSync(join(root, file)));
  if (files.length === 0)
    throw new PlugportError(
      "entry-missing",
      "it has no entry file.",
      'Its package.json must name a file in it as "main".',
    );
  const hasOwnFolder = plugin.manifestFile !== "" && !`${project}/`.startsWith(`${realpathSync(root)}/`);
  adoptChildren(files, hasOwnFolder ? realpathSync(root) : null, lifetime);
  const modules = [];
  for (const file of files) {
    const hasOwnCopy = createRequire(file)
      .resolve.paths("x")
      ?.some((folder) => existsSync(join(folder, "@opencode-ai/plugin")));
    const virtualModules = {
      "@kodine-ai/plugin": kodine,
      "@kodine-ai/plugin/tool": kodine,
      ...(!hasOwnCopy && { "@opencode-ai/plugin": kodine, "@opencode-ai/plugin/tool": kodine }),
      "plugport/kodine": kodine,
      "@downcity/agent": downcity,
      "plugport/downcity": downcity,
    };
    // The usual cache is in the shared temporary folder, where another user could plant code.
    const jiti = createJiti(file, { fsCache: join(home, "cache/modules"), moduleCache: false, virtualModules });
    const options = { filename: file, async: true, forceTranspile: true, cache: {} };
    const loaded = await jiti.evalModule(decodeText(readFileSync(file)), options);
    modules.push({
      file: basename(file),
      exports: typeof loaded === "function" ? { default: loaded } : { ...Object(loaded) },
    });
  }
  return modules;
}

/** Says what a user can do about the usual failures of code that is being loaded. */
export function explainFailure(error: unknown): never {
  const message = errorMessage(error)
    .replace(/\nRequire stack:[^]*/, "")
    .replaceAll(/\s*\n\s*/g, " ");
  if (NEEDS_BUN.test(message))
    throw new PlugportError(
      "needs-bun",
      `it needs Bun, and Plugport runs on Node (${message}).`,
      "Ask its publisher for a release that runs on Node.",
    );
  if (/^Cannot find (module|package) '[^./]/.test(message))
    throw new PlugportError(
      "packages-missing",
      `${message}.`,
      "List the package under dependencies in its package.json, and run `plugport sync`, or `npm install` where the folder has a node_modules of its own.",
    );
  throw error instanceof Error && "hint" in error ? error : new Error(message, { cause: error });
}
