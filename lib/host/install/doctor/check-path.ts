import { join, relative } from "node:path";
import type { Diagnostic } from "../../../format/model.ts";
import { readSubject } from "../../../format/validate/read-subject.ts";
import { findSubject } from "../../../sources/find-subject.ts";
import { openWorkingTree } from "../../../sources/working-tree.ts";
import type { DoctorReport, Problem } from "../../types.ts";
import { asFault, checkMachine } from "./check-plugin.ts";

/** A plugin, a manifest or a marketplace that need not be installed. */
export async function checkPath(path: string): Promise<Omit<DoctorReport, "ok">> {
  const subject = findSubject(path);
  const { tree, root, start } = await openWorkingTree(subject.folder);
  const contents = await readSubject(tree, start, subject);
  const problemOf = (plugin: string | null, diagnostic: Diagnostic, folder = ""): Problem => ({
    ...diagnostic,
    plugin,
    file: diagnostic.file && relative(subject.folder, join(root, folder, diagnostic.file)),
  });
  const plugins: string[] = [];
  const problems = contents.diagnostics.map((diagnostic) => problemOf(null, diagnostic));
  for (const { read } of contents.plugins) {
    const result = await read();
    if (result.status === "remote") continue;
    const { name, diagnostics } = result;
    plugins.push(name);
    for (const diagnostic of diagnostics)
      problems.push(problemOf(name, result.status === "ok" ? asFault(diagnostic, result.plugin) : diagnostic));
    if (result.status !== "ok") continue;
    for (const diagnostic of checkMachine({ ...result, warnings: [] }))
      problems.push(problemOf(name, diagnostic, result.folder));
    for (const { key } of result.plugin.settings.filter((setting) => setting.required && setting.default === null)) {
      const hint = "Give it with --set when you install it, or with `plugport config`.";
      problems.push({
        plugin: name,
        severity: "warning",
        code: "needs-configuration",
        message: `It needs a value for ${key}.`,
        hint,
      });
    }
  }
  return { plugins, problems };
}
