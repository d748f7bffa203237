import { execFileSync } from "node:child_process";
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

/** Large, and needed by few commands, so they are kept out of the file that every command loads. */
const APART = ["undici", "proxy-chain", "@pnpm/npm-conf", "registry-auth-token", "ssri", "ipaddr.js", "diff"];

/** Bundled code starts several times faster, and its libraries stay at the versions that we tested. */
export async function bundle(outdir = "dist", hasServer = true): Promise<void> {
  await build({
    ...COMMON,
    entryPoints: { host: "lib/host/index.ts", ...(hasServer && SERVER) },
    // Chunks stay beside the entry points, because `serve` finds the package's root from its own address.
    outdir,
    splitting: true,
    format: "esm",
    banner: {
      js: 'import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url), __filename = import.meta.filename;',
    },
  });
  await bundleCommands(outdir, hasServer);
}

async function bundleCommands(outdir: string, hasServer: boolean): Promise<void> {
  const outfile = join(outdir, COMMANDS);
  const apart: Plugin = {
    name: "apart",
    setup(bundler) {
      bundler.onResolve({ filter: /commands\/serve\.ts$/ }, () =>
        hasServer ? { path: "./serve.js", external: true } : { path: resolve("lib/cli/commands/no-server.ts") },
      );
      bundler.onResolve({ filter: new RegExp(`^(${APART.join("|")})$`) }, ({ path }) => ({
        path: `./${path}.cjs`,
        external: true,
      }));
    },
  };
  const libraries = Object.fromEntries(APART.map((name) => [name, name]));
  await build({ ...COMMON, entryPoints: libraries, outdir, format: "cjs", outExtension: { ".js": ".cjs" } });
  // Cached bytecode cannot call import(), so each becomes a require.
  await build({
    ...COMMON,
    entryPoints: ["lib/cli/main.ts"],
    outfile,
    format: "cjs",
    supported: { "dynamic-import": false },
    plugins: [apart],
  });
  await build({ ...COMMON, entryPoints: { cli: "lib/cli/launch.ts" }, outdir, format: "esm" });
  execFileSync(process.execPath, ["--import", "jiti/register", "lib/build/save-bytecode.ts", outdir]);
}
