import { resolve } from "node:path";
import { build, type Plugin } from "esbuild";
import packageJson from "../../package.json" with { type: "json" };

const CLIENT = { cli: "lib/cli/main.ts", host: "lib/host/index.ts" };
const SERVER = { pages: "lib/server/pages-process.ts", indexer: "lib/server/indexer-process.ts" };

const withoutServer: Plugin = {
  name: "without-server",
  setup: (bundler) =>
    bundler.onResolve({ filter: /commands\/serve\.ts$/ }, () => ({ path: resolve("lib/cli/commands/no-server.ts") })),
};

/** Bundled code starts several times faster, and its libraries stay at the versions that we tested. */
export async function bundle(outdir = "dist", hasServer = true): Promise<void> {
  await build({
    entryPoints: hasServer ? { ...CLIENT, ...SERVER } : CLIENT,
    plugins: hasServer ? [] : [withoutServer],
    // Chunks stay beside the entry points, because `serve` finds the package's root from its own address.
    outdir,
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node20",
    minifySyntax: true,
    minifyWhitespace: true,
    external: Object.keys(packageJson.dependencies),
    // jsonc-parser's main file is UMD, which cannot be bundled.
    mainFields: ["module", "main"],
    banner: {
      js: 'import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url), __filename = import.meta.filename;',
    },
    logLevel: "warning",
  });
}
