import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { errorCode, PlugportError } from "../../format/errors.ts";
import { LIMITS } from "../../format/limits.ts";
import { MANIFEST_FILES } from "../../format/plugin/fields.ts";
import { quote } from "../../format/text.ts";
import { subjectOf, type Subject } from "../../format/validate/subject.ts";
import { validate as validateTree, type Validation } from "../../format/validate/validate.ts";
import { openWorkingTree } from "../../sources/working-tree.ts";
import type { CommonOptions } from "../command.ts";
import { print, printJson } from "../terminal.ts";
import { annotationsView } from "../views/annotations.ts";
import { validationView } from "../views/validation.ts";

export interface ValidateOptions extends CommonOptions {
  strict?: boolean;
  since?: string;
  github?: boolean;
  all?: boolean;
}

export async function validate(typed: string, options: ValidateOptions): Promise<void> {
  const subject = findSubject(typed);
  const { tree, root, start, at } = await openWorkingTree(subject.folder);
  const since = options.since === undefined ? undefined : { ref: options.since, ...(await at(options.since)) };
  const strict = options.strict ?? false;
  const result = await validateTree(tree, start, subject, { strict, since }).finally(() => since?.tree.close());
  if (!result.ok) process.exitCode = 1;
  const from = (folder: string): Validation => withPaths(result, (path) => relative(folder, join(root, path)) || ".");

  if (options.json) return printJson(from(subject.folder));
  const report = validationView(from(process.cwd()), { strict, all: options.all ?? false });
  const annotates = options.github ?? process.env.GITHUB_ACTIONS === "true";
  print(annotates ? annotationsView(from(process.env.GITHUB_WORKSPACE || root), report, strict) : report);
}

function findSubject(typed: string): Subject {
  let path: string;
  try {
    // The last name may be a link, and still says what kind of file it is.
    path = statSync(typed).isDirectory()
      ? realpathSync(typed)
      : join(realpathSync(dirname(typed)), relative(dirname(resolve(typed)), resolve(typed)));
  } catch (error) {
    const hint = "Give a marketplace's folder, a plugin's folder, or a manifest. Nothing is fetched.";
    throw new PlugportError("path-missing", `${quote(typed)} cannot be opened (${errorCode(error)}).`, hint);
  }
  const stats = statSync(path);
  const isSmall = stats.isFile() && stats.size <= LIMITS.marketplaceBytes;
  const subject = subjectOf(
    path,
    stats.isDirectory(),
    isSmall && /"plugins"\s*:\s*\[/.test(readFileSync(path, "utf8")),
  );
  if (subject.kind !== "component") return subject;
  for (let { folder } = subject; folder !== dirname(folder); folder = dirname(folder))
    if (MANIFEST_FILES.some((file) => existsSync(join(folder, file)))) return { folder, file: null, kind: "folder" };
  throw new PlugportError(
    "nothing-to-validate",
    `${quote(typed)} is not a manifest, and is in no plugin.`,
    "Give the plugin's folder.",
  );
}

function withPaths(result: Validation, place: (path: string) => string): Validation {
  return {
    ...result,
    diagnostics: result.diagnostics.map((diagnostic) => ({ ...diagnostic, file: place(diagnostic.file) })),
    plugins: result.plugins.map(({ source, listedIn, ...plugin }) => ({
      ...plugin,
      source: plugin.status === "ok" ? place(source ?? "") : source,
      listedIn: listedIn && place(listedIn),
    })),
  };
}
