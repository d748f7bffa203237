import { readFile } from "node:fs/promises";
import { formatPlace, InputError } from "../../format/diagnostics.ts";
import { errorCode, PlugportError } from "../../format/errors.ts";
import { parseJson } from "../../format/json/parse-json.ts";
import { requireValid, type Validator } from "../../format/json/schema-problems.ts";

/** Null when the file is not there. A damaged file is an error, so that it is never saved back as empty. */
export async function readJsonFile<T>(path: string, validate: Validator<T>): Promise<T | null> {
  try {
    return requireValid(validate, parseJson(await readFile(path), path));
  } catch (error) {
    if (errorCode(error) === "ENOENT") return null;
    if (!(error instanceof InputError)) throw error;
    const message = `${formatPlace(error.place)}: ${error.message.replace(path, "It")}`;
    throw new PlugportError(error.code, message, `${error.hint} The file was left as it is.`);
  }
}

export async function writeJsonFile(path: string, value: unknown, mode?: number): Promise<void> {
  const { default: writeFileAtomic } = await import("write-file-atomic");
  await writeFileAtomic(path, `${JSON.stringify(value, null, 2)}\n`, { mode });
}
