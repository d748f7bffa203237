import which from "which";
import type { Diagnostic } from "../../../format/model.ts";
import { MANIFEST_FILES } from "../../../format/plugin/fields.ts";
import { programsOf } from "../../../format/plugin/programs.ts";
import type { Plugin } from "../../../format/plugin/read-plugin.ts";
import { packageNotices } from "../packages/needs.ts";
import type { Loaded } from "../store/loaded.ts";

/** The warnings after which a part of the plugin cannot work. */
const BREAKS = /^(path-missing|script-missing|script-not-executable|entry-missing|invalid-(hook|server|json|toml))$/;

/** A fault in a manifest that only another host reads stays a warning. */
export function asFault(diagnostic: Diagnostic, { manifestFile }: Plugin): Diagnostic {
  const manifest = MANIFEST_FILES.find((path) => `/${diagnostic.file}`.endsWith(`/${path}`));
  return BREAKS.test(diagnostic.code) && (manifest ?? manifestFile) === manifestFile
    ? { ...diagnostic, severity: "error" }
    : diagnostic;
}

/** What a plugin needs of this machine, and does not find. */
export function checkMachine(loaded: Loaded): Diagnostic[] {
  const missing = [...programsOf(loaded.plugin, loaded.files)].filter(
    ([program]) => which.sync(program, { nothrow: true }) === null,
  );
  return [
    ...missing.map(([program, file]): Diagnostic => ({
      severity: "error",
      code: "program-missing",
      message: `It starts ${program}, which is not ${program.startsWith("/") ? "on this machine" : "on the PATH"}.`,
      hint: `Install ${program}.`,
      file,
    })),
    ...packageNotices(loaded),
  ];
}
