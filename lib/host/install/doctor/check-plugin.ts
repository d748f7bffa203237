import which from "which";
import type { Diagnostic } from "../../../format/model.ts";
import { programsOf } from "../../../format/plugin/programs.ts";
import { packageNotices } from "../packages/needs.ts";
import type { Loaded } from "../store/loaded.ts";

/** The warnings after which a part of the plugin cannot work. */
const BREAKS = /^(path-missing|script-missing|script-not-executable|entry-missing|invalid-(hook|server|json|toml))$/;

export function asFault(diagnostic: Diagnostic): Diagnostic {
  return BREAKS.test(diagnostic.code) ? { ...diagnostic, severity: "error" } : diagnostic;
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
