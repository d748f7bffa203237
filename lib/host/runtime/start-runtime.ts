import { didYouMean } from "../../format/suggest.ts";
import { quote } from "../../format/text.ts";
import { loadAdapters } from "../adapters/adapters.ts";
import type { Workspace } from "../install/state/workspace.ts";
import type { Services } from "./adapter.ts";
import { authorize, permit } from "./authorize.ts";
import { callNamedTool } from "./call-tool.ts";
import { createEmit } from "./emit.ts";
import { createLifetime } from "./lifetime.ts";
import { goesBy } from "./prompts.ts";
import type { Registrations } from "./registrations.ts";
import { createReporter } from "./reporter.ts";
import { createRoster } from "./roster.ts";
import { commandsOf, findCommand, runCommand, unknownCommand } from "./run-command.ts";
import { runNamed } from "./run-named.ts";
import { openToolbox } from "./toolbox.ts";
import type { Runtime, RuntimeOptions, Timeouts } from "./types.ts";

const TIMEOUTS: Timeouts = { hook: 30, tool: 600, start: 30, install: 120 };
/** How long `close` waits for the handlers that nobody awaited. */
const LAST_WAIT_SECONDS = 2;

/** It is in `running` until it is closed. */
export async function startRuntime(
  workspace: Workspace,
  options: RuntimeOptions,
  running?: Set<Runtime>,
): Promise<Runtime> {
  const reporter = createReporter(options);
  const { report, port, track } = reporter;
  const limitOf = (kind: keyof Timeouts): number => options.timeouts?.[kind] ?? TIMEOUTS[kind];
  const timeouts = {
    hook: limitOf("hook"),
    tool: limitOf("tool"),
    start: limitOf("start"),
    install: limitOf("install"),
  };
  const registered = (): Registrations => roster.registered();
  const emit = createEmit({ timeouts, track, report }, registered);
  let hasNewTools = false;
  const services: Services = {
    project: workspace.project,
    home: workspace.home,
    isTrusted: () => roster.isTrusted(),
    options,
    timeouts,
    emit,
    permit: (request) => permit(services, request),
    authorize: (call) => authorize(services, call),
    providers: () => registered().providers,
    absentGuards: (point) =>
      registered().members.flatMap(({ id, isRunning, activation: { handlers = [] } }) =>
        !isRunning && handlers.some((each) => each.point === point) ? id : [],
      ),
    onNewTools: () => void (hasNewTools = true),
    track,
    report,
    port,
  };
  const adapters = loadAdapters(services);
  const roster = createRoster(workspace, services, reporter, (format) => adapters[format]());

  let toolbox = openToolbox(registered(), services);
  let changing: Promise<unknown> = Promise.resolve();
  let closing: Promise<void> | undefined;
  async function takeIn(): Promise<boolean> {
    const hasChanged = !closing && (await roster.refresh());
    if (hasChanged) toolbox = openToolbox(registered(), services);
    const isNews = hasChanged || hasNewTools;
    hasNewTools = false;
    return isNews;
  }

  const runtime: Runtime = {
    get plugins() {
      return registered().members.flatMap(({ id, isRunning }) => (isRunning && !closing ? id : []));
    },
    get skills() {
      return registered().skills.map(({ prompt }) => prompt);
    },
    get commands() {
      return registered().commands.map(({ prompt }) => prompt);
    },
    get agents() {
      return registered().agents;
    },
    get outputStyles() {
      return registered().outputStyles;
    },
    get themes() {
      return registered().themes;
    },
    get providers() {
      return registered().providers;
    },
    get diagnostics() {
      return reporter.diagnostics();
    },
    emit,
    authorize: services.authorize,
    async tools() {
      const described = (await toolbox.all()).map(
        async ({ member, tool: { name, description, parameters, readOnly } }) => {
          const { payload } = await emit("tool.describe", { name, description, schema: parameters });
          return {
            plugin: member?.id ?? null,
            name,
            description: payload.description,
            parameters: payload.schema,
            readOnly,
          };
        },
      );
      return Promise.all(described);
    },
    callTool: (call) => callNamedTool(services, toolbox, call),
    async runCommand(name, args = "", situation = {}) {
      const all = commandsOf(registered().members);
      const held = findCommand(all, name);
      if (!held) throw unknownCommand(all, name);
      return runCommand(services, held, args, situation);
    },
    run: (id, name, data = {}, words = []) =>
      roster.withPlugin(id, (members) => runNamed(services, members, name, data, words)),
    fetch: async (request) => (await adapters.downcity()).fetch(request),
    downcity: async () => (await adapters.downcity()).port,
    drain: reporter.drain,
    refresh() {
      const result = changing.then(takeIn);
      changing = result.catch(() => {});
      return result;
    },
    close: () =>
      (closing ??= changing.then(async () => {
        running?.delete(runtime);
        await createLifetime()
          .within(LAST_WAIT_SECONDS, reporter.drain)
          .catch(() => {});
        await roster.close();
      })),
  };
  await runtime.refresh().catch((error: unknown) => runtime.close().then(() => Promise.reject(error)));
  warnOfOptions(services, runtime);
  running?.add(runtime);
  return runtime;
}

function warnOfOptions({ options: { safeMode, outputStyle }, report }: Services, { outputStyles }: Runtime): void {
  const warn = (code: string, message: string, hint: string): void =>
    report(undefined, { severity: "warning", code, message, hint });
  const names = outputStyles.map(({ name }) => name);
  if (safeMode)
    warn(
      "safe-mode",
      "No plugin runs but those that a policy requires, and so no other guard does.",
      "Start without safe mode to have them back.",
    );
  else if (outputStyle !== undefined && !outputStyles.some((style) => goesBy(style, outputStyle)))
    warn(
      "unknown-style",
      `No running plugin has the output style ${quote(outputStyle)}.`,
      didYouMean(outputStyle, names, "See runtime.outputStyles."),
    );
}
