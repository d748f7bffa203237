import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { scratch } from "./scratch.ts";

class Link {
  constructor(readonly target: string) {}
}
class Executable {
  constructor(readonly text: string) {}
}

export const link = (target: string) => new Link(target);
export const executable = (text: string) => new Executable(text);

/** Text and bytes are written as they are, other values as JSON, and null deletes. */
export type Files = Record<string, unknown>;

export function writeFiles(root: string, files: Files) {
  for (const [path, content] of Object.entries(files)) {
    const target = join(root, path);
    rmSync(target, { recursive: true, force: true });
    if (content === null) continue;
    mkdirSync(dirname(target), { recursive: true });
    if (content instanceof Link) symlinkSync(content.target, target);
    else if (content instanceof Executable) writeFileSync(target, content.text, { mode: 0o755 });
    else
      writeFileSync(
        target,
        typeof content === "string" || content instanceof Uint8Array ? content : JSON.stringify(content, null, 2),
      );
  }
  return root;
}

export const folderOf = (files: Files) => writeFiles(scratch(), files);

export function createRepository(files: Files) {
  const path = scratch("repo-");
  const settings = ["user.name=Test", "user.email=test@example.invalid", "commit.gpgsign=false"].flatMap((each) => [
    "-c",
    each,
  ]);
  const git = (...args: string[]) =>
    execFileSync("git", [...settings, ...args], { cwd: path, encoding: "utf8", stdio: "pipe" }).trim();
  const commit = (changes: Files) => {
    writeFiles(path, changes);
    git("add", "--all");
    git("commit", "--quiet", "--allow-empty", "--message", "Change");
    return git("rev-parse", "HEAD");
  };
  git("init", "--quiet", "--initial-branch", "main");
  commit(files);
  return { path, git, commit };
}

export const MARKETPLACE = ".claude-plugin/marketplace.json";
export const MANIFEST = ".claude-plugin/plugin.json";

/** A marketplace with each plugin under plugins/NAME, at 1.0.0 unless its files hold a manifest. */
export function marketplaceOf(plugins: Record<string, Files>, header: object = {}): Files {
  const entries = Object.keys(plugins).map((name) => ({ name, source: `./plugins/${name}` }));
  const files = Object.entries(plugins).flatMap(([name, own]) =>
    Object.entries({ [MANIFEST]: { name, version: "1.0.0" }, ...own }).map(([path, content]) => [
      `plugins/${name}/${path}`,
      content,
    ]),
  );
  return { [MARKETPLACE]: { name: "acme", plugins: entries, ...header }, ...Object.fromEntries(files) };
}

/** A marketplace file whose entries have these sources. */
export const pointersTo = (sources: Record<string, unknown>, header: object = {}): Files => ({
  "marketplace.json": {
    name: "acme",
    plugins: Object.entries(sources).map(([name, source]) => ({ name, source })),
    ...header,
  },
});

export const within = (folder: string, files: Files): Files =>
  Object.fromEntries(Object.entries(files).map(([path, content]) => [`${folder}/${path}`, content]));

/** The files of a plugin whose PreToolUse hooks are these commands or handlers. */
export function guardOf(handlers: (string | object)[], matcher?: string): Files {
  const hooks = handlers.map((handler) => ({
    type: "command",
    ...(typeof handler === "string" ? { command: handler } : handler),
  }));
  return { "hooks/hooks.json": { hooks: { PreToolUse: [{ matcher, hooks }] } } };
}
