import { build } from "esbuild";
import packageJson from "../../package.json" with { type: "json" };

/** Bundled code starts several times faster, and its libraries stay at the versions that we tested. */
export async function bundle(): Promise<void> {
  await build({
    entryPoints: {
      cli: "lib/cli/main.ts",
      host: "lib/host/index.ts",
      pages: "lib/server/pages-process.ts",
      indexer: "lib/server/indexer-process.ts",
    },
    // Chunks stay beside the entry points, because `serve` finds the package's root from its own address.
    outdir: "dist",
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
