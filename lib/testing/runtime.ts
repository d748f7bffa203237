import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import type { Host, RuntimeOptions } from "../host/index.ts";
import { homeWith } from "./home.ts";
import { isRunning } from "./processes.ts";
import { trustedHost } from "./registry.ts";
import { folderOf, within, type Files } from "./repository.ts";

export async function started(host: Host, options: RuntimeOptions = {}) {
  const runtime = await host.start(options);
  onTestFinished(() => runtime.close());
  return runtime;
}

/** A trusted project that holds `files`, with each of `linked` installed from a folder of its name, and enabled. */
export async function running(
  { files = {}, home = {}, linked = {} }: { files?: Files; home?: Files; linked?: Record<string, Files> },
  options: RuntimeOptions = {},
) {
  homeWith(home);
  const host = await trustedHost(undefined, { project: folderOf(files) });
  const paths = Object.entries(linked).map(([name, own]) => join(folderOf(within(name, own)), name));
  if (paths.length > 0) await host.install(paths, { enable: true });
  const runtime = await started(host, options);
  const read = (name: string) => readFileSync(join(host.project, name), "utf8");
  return {
    host,
    runtime,
    read,
    has: (name: string) => existsSync(join(host.project, name)),
    codes: () => runtime.diagnostics.map(({ code }) => code),
    pidIn: (name: string) => vi.waitFor(() => Number(/\d+/.exec(read(name))[0]), 10_000),
  };
}

export const ended = (pid: number) => vi.waitFor(() => expect(isRunning(pid)).toBe(false), 10_000);
