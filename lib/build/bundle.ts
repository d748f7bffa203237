import { execFileSync } from "node:child_process";
import { cpSync } from "node:fs";
import { join, resolve } from "node:path";
import { build, type BuildOptions, type Plugin } from "esbuild";
import packageJson from "../../package.json" with { type: "json" };
import { COMMANDS } from "../cli/bytecode.ts";

const COMMON: BuildOptions = {
  bundle: true,
  platform: "node",
  target: "node20",
  minifySyntax: true,
  minifyWhitespace: true,
  external: Object.keys(packageJson.dependencies),
  // jsonc-parser's main file is UMD, which cannot be bundled.
  mainFields: ["module", "main"],
  logLevel: "warning",
};

const SERVER = {
  serve: "lib/cli/commands/serve.ts",
  pages: "lib/server/pages-process.ts",
  indexer: "lib/server/indexer-process.ts",
};

/** Large, and needed by few commands. Each is a file of its own, which the library and the command line share. */
const APART: Record<string, string> = {
  ...Object.fromEntries(
    ["undici", "proxy-chain", "@pnpm/npm-conf", "registry-auth-token", "ssri", "ipaddr.js", "diff", "zod"].map(
      (name) => [name, name],
    ),
  ),
  // Its CommonJS entry loads Babel only for a file that is not in its cache.
  jiti: "./node_modules/jiti/lib/jiti.cjs",
  babel: "./node_modules/jiti/dist/babel.cjs",
  "@opencode-ai/sdk/client": "@opencode-ai/sdk/client",
  "mcp-sdk": "./lib/host/vendor/mcp-sdk.ts",
  "hono-app": "./lib/host/vendor/hono.ts",
};
const BY_FILE: [RegExp, string][] = [
  [/vendor\/mcp-sdk\.ts$/, "mcp-sdk"],
  [/vendor\/hono\.ts$/, "hono-app"],
];
const LIBRARY = {
  host: "lib/host/index.ts",
  kodine: "lib/host/adapters/kodine/index.ts",
  downcity: "lib/host/adapters/downcity/index.ts",
};

/** Bundled code starts several times faster, and its libraries stay at the versions that we tested. */
export async function bundle(outdir = "dist", hasServer = true): Promise<void> {
  await bundleLibraries(outdir);
  const modules: BuildOptions = {
    ...COMMON,
    // Chunks stay beside the entry points, because code finds the package's other files from its own address.
    outdir,
    splitting: true,
    format: "esm",
    banner: {
      js: 'import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url), __filename = import.meta.filename;',
    },
  };
  await build({ ...modules, entryPoints: LIBRARY, plugins: [apart()] });
  if (hasServer)
    await build({ ...modules, entryPoints: SERVER, chunkNames: "server-[name]-[hash]", plugins: [apart(["zod"])] });
  cpSync("lib/host/adapters/superqode/python", join(outdir, "python"), {
    recursive: true,
    filter: (path) => !path.endsWith("__pycache__"),
  });
  await bundleCommands(outdir, hasServer);
}

async function bundleLibraries(outdir: string): Promise<void> {
  const babel: Plugin = {
    name: "babel",
    setup: (bundler) =>
      bundler.onResolve({ filter: /babel\.cjs$/ }, ({ kind }) =>
        kind === "entry-point" ? null : { path: "./babel.cjs", external: true },
      ),
  };
  const entryPoints = Object.entries(APART).map(([name, entry]) => ({ in: entry, out: fileOf(name) }));
  await build({ ...COMMON, entryPoints, outdir, format: "cjs", outExtension: { ".js": ".cjs" }, plugins: [babel] });
}

/** Turns each import of a library that is apart into a `require` of its file. */
function apart(except: string[] = []): Plugin {
  return {
    name: "apart",
    setup(bundler) {
      bundler.onResolve({ filter: /^[^.]|vendor\/|^\.\/.*\.cjs$/ }, ({ path, namespace }) => {
        if (namespace === "apart") return { path, external: true };
        const name = BY_FILE.find(([file]) => file.test(path))?.[1] ?? path;
        return Object.hasOwn(APART, name) && !except.includes(name) ? { path: name, namespace: "apart" } : null;
      });
      bundler.onLoad({ filter: /^/, namespace: "apart" }, ({ path }) => ({
        contents: `module.exports = require("./${fileOf(path)}.cjs");`,
      }));
    },
  };
}

function fileOf(name: string): string {
  return name.replace(/^@/, "").replaceAll("/", "-");
}

async function bundleCommands(outdir: string, hasServer: boolean): Promise<void> {
  const server: Plugin = {
    name: "server",
    setup: (bundler) =>
      bundler.onResolve({ filter: /commands\/serve\.ts$/ }, () =>
        hasServer ? { path: "./serve.js", external: true } : { path: resolve("lib/cli/commands/no-server.ts") },
      ),
  };
  // Cached bytecode cannot call import(), so each becomes a require.
  await build({
    ...COMMON,
    entryPoints: ["lib/cli/main.ts"],
    outfile: join(outdir, COMMANDS),
    format: "cjs",
    supported: { "dynamic-import": false },
    define: { "import.meta.dirname": "__dirname" },
    plugins: [server, apart()],
  });
  await build({ ...COMMON, entryPoints: { cli: "lib/cli/launch.ts" }, outdir, format: "esm" });
  execFileSync(process.execPath, ["--import", "jiti/register", "lib/build/save-bytecode.ts", outdir]);
}
