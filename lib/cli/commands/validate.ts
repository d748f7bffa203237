import { join, relative } from "node:path";
import { validate as validateTree, type Validation } from "../../format/validate/validate.ts";
import { findSubject } from "../../sources/find-subject.ts";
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
