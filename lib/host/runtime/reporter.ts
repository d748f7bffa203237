import { errorMessage, isPlugportError, PlugportError } from "../../format/errors.ts";
import type { Diagnostic } from "../../format/model.ts";
import type { Services } from "./adapter.ts";
import type { RuntimeDiagnostic, RuntimeOptions } from "./types.ts";

export interface Reporter extends Pick<Services, "report" | "port" | "track"> {
  diagnostics: () => RuntimeDiagnostic[];
  /** Drops what was said of a plugin, or of none, before it is looked at again. */
  forget: (plugin: string | undefined) => void;
  drain: () => Promise<void>;
}

/** A hook can fail in new words on every call of a long session. */
const MOST_KEPT = 500;

/** Keeps what has gone wrong, each once, and the work that nobody awaits. */
export function createReporter(options: RuntimeOptions): Reporter {
  const kept = new Map<string, RuntimeDiagnostic>();
  const outstanding = new Set<Promise<unknown>>();

  function report(plugin: string | undefined, diagnostic: Diagnostic): void {
    const key = `${plugin} ${diagnostic.message}`;
    if (kept.has(key)) return;
    const own = plugin === undefined ? diagnostic : { ...diagnostic, plugin };
    if (kept.size < MOST_KEPT || diagnostic.severity === "error") kept.set(key, own);
    options.onDiagnostic?.(own);
  }

  return {
    report,
    diagnostics: () => [...kept.values()],
    forget(plugin) {
      for (const [key, diagnostic] of kept) if (diagnostic.plugin === plugin) kept.delete(key);
    },
    port(plugin, name, use) {
      const port = options.ports?.[name];
      if (port) return port;
      const error = missingPort(plugin, name, use);
      report(plugin, diagnosticOf(error, "warning"));
      throw error;
    },
    track(plugin, work) {
      const settled = work
        .catch((error: unknown) => {
          const message = `A hook of ${plugin} failed: ${errorMessage(error)}`;
          report(plugin, { severity: "warning", code: "hook-failed", message, hint: "Nothing waited for it." });
        })
        .finally(() => outstanding.delete(settled));
      outstanding.add(settled);
    },
    async drain() {
      while (outstanding.size > 0) await Promise.all(outstanding);
    },
  };
}

export function missingPort(plugin: string, name: string, use: string): PlugportError {
  return new PlugportError(
    "missing-port",
    `${plugin} cannot ${use}, since this host has no ${name} port.`,
    `A program that embeds Plugport gives one as ports.${name} of host.start().`,
  );
}

export function diagnosticOf(error: unknown, severity: Diagnostic["severity"] = "error"): Diagnostic {
  const { code, hint } = isPlugportError(error)
    ? error
    : { code: "load-failed", hint: "Tell the plugin's publisher, or disable it." };
  return { severity, code, message: errorMessage(error), hint };
}
