import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { errorCode, PlugportError } from "../format/errors.ts";
import { LIMITS } from "../format/limits.ts";
import { MANIFEST_FILES } from "../format/plugin/fields.ts";
import { quote } from "../format/text.ts";
import { subjectOf, type Subject } from "../format/validate/subject.ts";

/** The marketplace, plugin or manifest that a typed path stands for. */
export function findSubject(typed: string): Subject {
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
