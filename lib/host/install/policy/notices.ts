import type { Diagnostic, Standing } from "../../../format/model.ts";
import { because, withdrawn } from "../../../format/withdrawn.ts";

/** What is worth knowing of a release that may still run. */
export function noticesOf(
  standing: Pick<Standing, "id" | "status" | "reason" | "deprecated" | "lastGood">,
  version: string,
): Diagnostic[] {
  const { id, status, deprecated, lastGood } = standing;
  const notices: Diagnostic[] = [];
  const warn = (code: string, message: string, hint: string): void =>
    void notices.push({ severity: "warning", code, message, hint });
  if (status === "yanked") {
    const { code, message, hint } = withdrawn({ ...standing, version });
    warn(code, message, lastGood ? hint : "It still runs. Move to another release when you can.");
  }
  if (deprecated) warn("deprecated", `${id} is deprecated${because(deprecated)}`, "It still runs.");
  if (status === "unknown") {
    const hint = "If it is private, run `plugport login`. Otherwise it was removed, or the lockfile was edited.";
    warn("unknown-release", `Its registry does not serve ${id}@${version}.`, hint);
  }
  return notices;
}
