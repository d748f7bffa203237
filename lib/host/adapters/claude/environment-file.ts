// CLAUDE_ENV_FILE: what a hook exports there reaches the agent's later shell commands.
import { appendFileSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { sharedEnvironment } from "../../../sources/own-secrets.ts";
import { on, type Handler, type Placed } from "../../runtime/adapter.ts";
import { inBash } from "../common/shell-text.ts";

export interface EnvironmentFile {
  path(sessionId: string): string;
  handlers: Handler[];
}

const THE_SHELLS_OWN = /^(_|SHLVL|PWD|OLDPWD)$/;

export function openEnvironmentFile({ root, lifetime }: Placed): EnvironmentFile {
  const files = new Map<string, string>();
  function remove(sessionId: string): void {
    const file = files.get(sessionId);
    if (file) rmSync(dirname(file), { recursive: true, force: true });
    files.delete(sessionId);
  }
  lifetime.onEnd(() => [...files.keys()].forEach(remove));

  // Its lines may use one another and the PATH as it is now, so only a shell can say what they come to.
  const handler = on("shell.env", async ({ env, sessionId = "" }) => {
    const file = files.get(sessionId);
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
    handlers: [handler, on("session.end", ({ sessionId = "" }) => remove(sessionId))],
    path(sessionId) {
      const file = files.get(sessionId) ?? join(mkdtempSync(join(tmpdir(), "plugport-")), "env.sh");
      appendFileSync(file, "");
      files.set(sessionId, file);
      return file;
    },
  };
}
