import { exactVersion } from "../version.ts";

const RUNNER =
  /(?<![\w.-])(?:(npx|bunx|pnpx|(?:pnpm|yarn) dlx|npm exec|bun x)|(uvx|uv tool run|pipx run))(?:\.cmd|\.exe)?["']?[^\S\n]+([^\n;|&)`]{1,1000})/g;
/** What comes before a runner that is spoken of, not run. */
const ONLY_NAMES = /\b(?:(?:which|type|hash|command -v) |(?:echo|printf) [^\n;|&(`]*)$/;
const NAMES_PACKAGE = /^(-p|--package|--from|--spec)$/;
const PYTHON_OPTIONS_WITH_VALUE =
  /^(-[pwcif]|--python[\w-]*|--with[\w-]*|--(default-|extra-)?index(-url)?|--directory|--env-file|--constraints?)$/;
const NPM_OPTIONS_WITH_VALUE = /^--(registry|cache|prefix|loglevel|node-options|userconfig)$/;
const FETCHES_NOTHING = /^--(no|no-install|offline)$/;

/** The packages that a command fetches and runs by `npx`, `uvx` or their kin, and names no exact version of. */
export function unpinnedPackages(command: string): { runner: string; spec: string }[] {
  return Array.from(command.matchAll(RUNNER)).flatMap(({ 1: npm, 2: python, 3: rest = "", index }) => {
    if (ONLY_NAMES.test(command.slice(Math.max(0, index - 100), index))) return [];
    const words = rest
      .split(/\s+/)
      .map((word) => word.replaceAll(/["']/g, ""))
      .flatMap((word) => word.split(/(?<=^--[\w-]+)=/));
    const isPinned = python ? isPinnedPython : isPinnedNpm;
    return specsIn(words, python ? PYTHON_OPTIONS_WITH_VALUE : NPM_OPTIONS_WITH_VALUE)
      .filter((spec) => !/^([./~$]|file:)|[@#][0-9a-f]{40}\b/.test(spec) && !isPinned(spec))
      .map((spec) => ({ runner: npm ?? python ?? "", spec }));
  });
}

function specsIn(words: string[], takesValue: RegExp): string[] {
  const named: string[] = [];
  for (let at = 0; at < words.length; at++) {
    const word = words[at] ?? "";
    if (FETCHES_NOTHING.test(word)) return [];
    if (takesValue.test(word)) at++;
    else if (NAMES_PACKAGE.test(word)) named.push(words[++at] ?? "");
    else if (!word.startsWith("-")) return (named.length > 0 ? named : [word]).filter((spec) => /^@?\w/.test(spec));
  }
  return named;
}

function isPinnedNpm(spec: string): boolean {
  return exactVersion(/^@?[^@]+@=?(.*)$/.exec(spec)?.[1] ?? "") !== null;
}

function isPinnedPython(spec: string): boolean {
  return /(==|@)v?\d[\w.+!-]*$/.test(spec) && !spec.includes("://");
}
