// Bun's `$`, on bash. A value is passed through the environment, so it stays text inside quotes too.
import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { resolve } from "node:path";
import { Writable } from "node:stream";
import { isObject } from "../../../format/json/json-node.ts";
import { truncate } from "../../../format/text.ts";
import { sharedEnvironment } from "../../../sources/own-secrets.ts";
import type { Lifetime } from "../../runtime/lifetime.ts";
import type { Environment, Exit } from "../../runtime/processes.ts";
import { inBash, shellValues } from "../common/shell-text.ts";
import type { Shell, ShellOutput, ShellPromise } from "./types.ts";

interface Settings {
  cwd: string;
  env?: Environment;
  throws: boolean;
}

interface Surroundings {
  lifetime: Lifetime;
  /** Gets the output of a command that is not quiet. */
  echo: (text: string) => void;
}

class ShellError extends Error {
  override readonly name = "ShellError";
}

export function createShell(directory: string, surroundings: Surroundings): Shell {
  const settings: Settings = { cwd: directory, throws: true };
  const set = (change: Partial<Settings>): Shell => (Object.assign(settings, change), shell);
  const shell: Shell = Object.assign(
    (strings: TemplateStringsArray, ...values: unknown[]) => command(strings, values, { ...settings }, surroundings),
    {
      cwd: (folder = directory) => set({ cwd: resolve(directory, folder) }),
      env: (env?: Environment) => set({ env }),
      nothrow: () => set({ throws: false }),
      throws: (throws: boolean) => set({ throws }),
      escape: (text: string) => `'${text.replaceAll("'", `'\\''`)}'`,
      braces,
      ShellError,
    },
  );
  return shell;
}

function command(
  strings: TemplateStringsArray,
  values: unknown[],
  settings: Settings,
  { lifetime, echo }: Surroundings,
): ShellPromise {
  const { script, variables, input } = scriptOf(strings, values);
  let child: ChildProcessWithoutNullStreams | undefined;
  let result: Promise<ShellOutput> | undefined;
  let stdin: WritableStream | undefined;
  let isQuiet = false;

  function start(): { child: ChildProcessWithoutNullStreams; result: Promise<ShellOutput> } {
    const { cwd, env = sharedEnvironment() } = settings;
    // An environment that names no PATH must still find bash.
    child ??= lifetime.processes.start({
      ...inBash(script),
      cwd,
      env: { PATH: process.env.PATH, ...env, ...variables },
    });
    result ??= lifetime.processes
      .finish(child, (work) => work())
      .then((exit) => {
        const output = outputOf(exit);
        if (!isQuiet) echo(`${exit.stdout.toString()}${exit.stderr.toString()}`);
        if (exit.status === 0 || !settings.throws) return output;
        const said = truncate(exit.stderr.toString().trim(), 500);
        throw Object.assign(new ShellError(`Failed with exit code ${exit.status}${said && `: ${said}`}`), output);
      });
    return { child, result };
  }
  async function run(): Promise<ShellOutput> {
    const started = start();
    if (!stdin && started.child.stdin?.writable) started.child.stdin.end(input);
    return started.result;
  }
  const set = (change: Partial<Settings>): ShellPromise => (Object.assign(settings, change), promise);
  const read = <T>(view: (output: ShellOutput) => T): Promise<T> => promise.quiet().then(view);

  const promise: ShellPromise = Object.setPrototypeOf(
    {
      [Symbol.toStringTag]: "ShellPromise",
      // oxlint-disable-next-line unicorn/no-thenable -- Bun's command is a promise that starts when it is awaited.
      then: (onOutput, onFailure) => run().then(onOutput, onFailure),
      catch: (onFailure) => run().catch(onFailure),
      finally: (onEnd) => run().finally(onEnd),
      get stdin() {
        start().result.catch(() => {});
        return (stdin ??= Writable.toWeb(start().child.stdin));
      },
      cwd: (folder) => set({ cwd: resolve(settings.cwd, folder) }),
      env: (env) => set({ env }),
      nothrow: () => set({ throws: false }),
      throws: (throws) => set({ throws }),
      quiet: () => ((isQuiet = true), promise),
      text: (encoding) => read((output) => output.text(encoding)),
      json: () => read((output) => output.json()),
      bytes: () => read((output) => output.bytes()),
      arrayBuffer: () => read((output) => output.arrayBuffer()),
      blob: () => read((output) => output.blob()),
      async *lines() {
        yield* (await promise.text()).split(/\r?\n/);
      },
    } satisfies ShellPromise,
    // A hook that returns one is then held to its time limit like any other promise.
    Promise.prototype,
  );
  return promise;
}

function scriptOf(
  strings: TemplateStringsArray,
  values: unknown[],
): { script: string; variables: Record<string, string>; input?: Uint8Array } {
  const { place, finish, variables } = shellValues();
  let input: Uint8Array | undefined;
  function show(value: unknown): string {
    if (Array.isArray(value)) return value.map(show).join(" ");
    if (isObject(value) && typeof value.raw === "string") return value.raw;
    if (value instanceof Uint8Array || (typeof value !== "string" && /^\[object \w+\]$/.test(String(value))))
      throw new TypeError("Plugport's $ takes text, lists of text, { raw }, and a Buffer after <.");
    return place(String(value));
  }
  const script = strings.raw.map((raw, at) => {
    // A template must escape these, and the shell is to see them plain.
    const text = raw.replaceAll(/\\(`|\$\{|[^])/g, (escape, what: string) =>
      what === "`" || what === "${" ? what : escape,
    );
    const value = values[at];
    if (at >= values.length) return text;
    if (!(value instanceof Uint8Array && /<\s*$/.test(text))) return text + show(value);
    input = value;
    return `${text}&0`.replace(/<\s*&0$/, "<&0");
  });
  return { script: finish(script.join("")), variables, input };
}

function outputOf({ status: exitCode, stdout, stderr }: Exit): ShellOutput {
  const bytes = (): Uint8Array<ArrayBuffer> => new Uint8Array(stdout);
  return {
    exitCode,
    stdout,
    stderr,
    bytes,
    text: (encoding) => stdout.toString(encoding),
    json: () => JSON.parse(stdout.toString()),
    arrayBuffer: () => bytes().buffer,
    blob: () => new Blob([bytes()]),
  };
}

function braces(pattern: string): string[] {
  const group = /\{([^{}]*,[^{}]*)\}/.exec(pattern);
  if (!group) return [pattern];
  const [before, after] = [pattern.slice(0, group.index), pattern.slice(group.index + group[0].length)];
  return [...new Set((group[1] ?? "").split(",").flatMap((choice) => braces(before + choice + after)))];
}
