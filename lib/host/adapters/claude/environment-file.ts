// CLAUDE_ENV_FILE: what a hook exports there reaches the agent's later shell commands.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { sharedEnvironment } from "../../../sources/own-secrets.ts";
import { on, type Handler, type Placed } from "../../runtime/adapter.ts";
import { inBash } from "../shared/shell-text.ts";

export interface EnvironmentFile {
  path(): string;
  handler: Handler;
}

const THE_SHELLS_OWN = /^(_|SHLVL|PWD|OLDPWD)$/;

export function openEnvironmentFile({ root, lifetime }: Placed): EnvironmentFile {
  let file: string | undefined;
  lifetime.onEnd(() => file && rmSync(dirname(file), { recursive: true, force: true }));

  // Its lines may use one another and the PATH as it is now, so only a shell can say what they come to.
  const handler = on("shell.env", async ({ env }) => {
    const script = file ? readFileSync(file, "utf8") : "";
    if (script.trim() === "") return undefined;
    const before = { ...sharedEnvironment(), ...env };
    const child = lifetime.processes.start({ ...inBash('set -a; eval "$(cat)" >&2; env -0'), cwd: root, env: before });
    child.stdin?.end(script);
    const { stdout } = await lifetime.processes.finish(child, (work) => work());
    const after = Array.from(
      stdout.toString().matchAll(/(\w+)=([^\0]*)\0/g),
      ([, name = "", value = ""]) => [name, value] as const,
    );
    const added = after.filter(([name, value]) => before[name] !== value && !THE_SHELLS_OWN.test(name));
    return { patch: { env: { ...env, ...Object.fromEntries(added) } } };
  });
  return {
    handler,
    path() {
      if (file === undefined) writeFileSync((file = join(mkdtempSync(join(tmpdir(), "plugport-")), "env.sh")), "");
      return file;
    },
  };
}
