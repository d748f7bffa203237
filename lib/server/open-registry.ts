import { accessSync, constants, existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { openDatabase } from "../../db/database.ts";
import { DEFAULT_REGISTRY } from "../format/defaults.ts";
import { errorCode, PlugportError } from "../format/errors.ts";
import { decodeText } from "../format/text.ts";
import { newSecret } from "../registry/accounts/secrets.ts";
import { flushInstalls } from "../registry/content/count-installs.ts";
import type { Registry } from "../registry/registry.ts";
import type { Config } from "./config.ts";

/** Makes the data folder, the database and the operator's token if they are not there yet. */
export function openRegistry(
  { packageRoot, dataFolder, adminToken, secret, settings }: Config,
  { localUrl = DEFAULT_REGISTRY, onJobQueued = () => {} }: { localUrl?: string; onJobQueued?: () => void } = {},
): Registry {
  try {
    makeFolder(dataFolder);
    accessSync(dataFolder, constants.W_OK);
    const operatorToken = adminToken ?? keptToken(join(dataFolder, "operator-token"));
    const db = openDatabase(join(dataFolder, "registry.db"), join(packageRoot, "db", "migrations"));
    const folders = { builtinFolder: join(packageRoot, "marketplace"), cacheFolder: join(dataFolder, "cache") };
    return {
      ...settings,
      ...folders,
      db,
      url: settings.publicUrl ?? localUrl,
      operatorToken,
      secret: secret ?? db.secret,
      onJobQueued,
    };
  } catch (error) {
    const code = errorCode(error);
    // `tries` is the list of places where better-sqlite3 looked for its compiled part.
    if (code?.startsWith("ERR_DLOPEN") || (error instanceof Error && "tries" in error)) {
      throw new PlugportError(
        "sqlite-not-built",
        `better-sqlite3 is not built for Node ${process.version}.`,
        `Let its install script run: \`npm rebuild better-sqlite3\` in ${packageRoot}, or where you installed Plugport.`,
      );
    }
    if (code === "SQLITE_NOTADB" || code === "SQLITE_CORRUPT") {
      throw new PlugportError(
        "database-damaged",
        `The database in ${dataFolder} is damaged (${code}).`,
        "Restore it from a backup, or choose another folder with --data DIR.",
      );
    }
    if (!code || !/^(E[A-Z]+|SQLITE_(CANTOPEN|READONLY|FULL|IOERR).*)$/.test(code)) throw error;
    throw new PlugportError(
      "data-folder-unwritable",
      `The data folder ${dataFolder} cannot be written (${code}).`,
      "Choose another with --data DIR.",
    );
  }
}

export async function closeRegistry({ db }: Registry): Promise<void> {
  await flushInstalls(db).finally(() => db.close());
}

/** Node's own `recursive` never returns where a file system answers ENOENT for a folder that exists, as /proc does. */
function makeFolder(folder: string): void {
  if (!existsSync(dirname(folder))) makeFolder(dirname(folder));
  if (!existsSync(folder)) mkdirSync(folder, { mode: 0o700 });
}

function keptToken(file: string): string {
  const kept = existsSync(file) && decodeText(readFileSync(file)).trim();
  if (kept) return kept;
  const token = newSecret("pp");
  writeFileAtomic.sync(file, `${token}\n`, { mode: 0o600 });
  return token;
}
