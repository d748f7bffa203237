import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { build, type BuildOptions, type Plugin } from "esbuild";
import packageJson from "../../package.json" with { type: "json" };
import { BUNDLE, type Use } from "./load-bundle.ts";

const COMMON: BuildOptions = {
  bundle: true,
  platform: "node",
  target: "node20",
  minifySyntax: true,
  minifyWhitespace: true,
  // Node prints the whole line of an uncaught error.
  lineLimit: 500,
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

/** Large, and needed by few commands. Each is a file of its own. */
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
  if (hasServer) await bundleServer(outdir);
  cpSync("lib/host/adapters/superqode/python", join(outdir, "python"), {
    recursive: true,
    filter: (path) => !path.endsWith("__pycache__"),
  });
  await bundleHost(outdir, hasServer);
  // The small package saves a tenth of its size by having one bytecode for both.
  const library: Use = hasServer ? "library" : "cli";
  await writeEntries(outdir, library);
  const project = mkdtempSync(join(tmpdir(), "plugport-build-"));
  for (const use of new Set(["cli", library]))
    execFileSync(process.execPath, ["--import", "jiti/register", "lib/build/save-bytecode.ts", outdir, project, use], {
      stdio: "pipe",
    });
  rmSync(project, { recursive: true });
}

async function bundleServer(outdir: string): Promise<void> {
  await build({
    ...COMMON,
    entryPoints: SERVER,
    // Chunks stay beside the entry points, because `serve` finds the package's root from its own address.
    outdir,
    splitting: true,
    format: "esm",
    banner: {
      js: 'import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url), __filename = import.meta.filename;',
    },
    plugins: [apart(["zod"])],
  });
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
  await build({
    ...COMMON,
    minifyIdentifiers: true,
    entryPoints,
    outdir,
    format: "cjs",
    outExtension: { ".js": ".cjs" },
    plugins: [babel],
  });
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

/** The command line and the library, as the source of one function. */
async function bundleHost(outdir: string, hasServer: boolean): Promise<void> {
  const server: Plugin = {
    name: "server",
    setup: (bundler) =>
      bundler.onResolve({ filter: /commands\/serve\.ts$/ }, () =>
        hasServer ? { path: "./serve.js", external: true } : { path: resolve("lib/cli/commands/no-server.ts") },
      ),
  };
  await build({
    ...COMMON,
    entryPoints: ["lib/build/entries.ts"],
    outfile: join(outdir, BUNDLE),
    minifyIdentifiers: true,
    format: "cjs",
    // Cached bytecode cannot call import(), so each becomes a require.
    supported: { "dynamic-import": false },
    define: { "import.meta.dirname": "__dirname" },
    banner: { js: "(function (require, __filename, __dirname, module) {" },
    footer: { js: "return module.exports; })" },
    plugins: [server, apart()],
  });
}

/** The files that package.json names. */
async function writeEntries(outdir: string, library: Use): Promise<void> {
  const write = (name: string, contents: string): Promise<unknown> =>
    build({
      ...COMMON,
      stdin: { contents, resolveDir: "lib/build" },
      outfile: join(outdir, `${name}.js`),
      format: "esm",
    });
  const load = (use: Use): string =>
    `import { compileBundle, runBundle } from "./load-bundle.ts";
    const bundle = runBundle(import.meta.dirname, compileBundle(import.meta.dirname, "${use}"));`;
  await write("cli", `#!/usr/bin/env node\n${load("cli")} bundle.cli();`);
  for (const [name, entry] of Object.entries(LIBRARY)) {
    const { metafile } = await build({ entryPoints: [entry], format: "esm", metafile: true, write: false });
    const names = Object.values(metafile.outputs).flatMap(({ exports }) => exports);
    await write(name, `${load(library)} export const { ${names.join()} } = bundle.${name}();`);
  }
}
