import { existsSync } from "node:fs";
import { join } from "node:path";
import { errorCode, isPlugportError, PlugportError } from "../../../format/errors.ts";
import { parsePluginRequest } from "../../../format/identity.ts";
import type { InstalledPlugin, InstallOptions } from "../../types.ts";
import { applyPlan, completePlan } from "../plan/apply-plan.ts";
import { approvedBy, planAnswers, planClosure, planConfiguration } from "../plan/plan-enable.ts";
import { planDependencies, planRegistry } from "../plan/plan-registry.ts";
import { planning, type Plan } from "../plan/plan.ts";
import { readState } from "../state/read-state.ts";
import { requireTrust } from "../state/state.ts";
import { pathBase, type Workspace } from "../state/workspace.ts";
import { describeAll } from "./describe.ts";

/** A path, a prefix, a URL or an scp address. Anything else is a registry's id. */
const DIRECT = /^([./~]|[\w+-]+:|[\w.-]+@[\w.-]+:|(www\.)?github\.com\/.+\/)/i;
const NOT_AN_ID = new Set(["invalid-plugin-id", "plugin-not-found", "registry-unreachable"]);

export async function installPlugins(
  workspace: Workspace,
  typed: string[],
  options: InstallOptions,
): Promise<InstalledPlugin[]> {
  const { scope = "project", enable = false, settings = {}, yes } = options;
  // Plain JavaScript may pass one spec where a list belongs.
  const specs = [...new Set([typed].flat().map((spec) => spec.trim()))];
  if (Object.keys(settings).length > 0 && specs.length !== 1)
    throw new PlugportError(
      "ambiguous-setting",
      "It is not clear which plugin the settings are for.",
      "Give them with one plugin at a time.",
    );
  const base = pathBase(workspace);

  return planning(workspace, await readState(workspace, scope), async (plan) => {
    requireTrust(plan.state);
    const asked = await planSpecs(plan, specs, base).catch((error: unknown) =>
      Promise.reject(withPathHint(error, specs, base)),
    );
    await planDependencies(plan, asked);
    const all = await planClosure(plan, asked, enable);
    await completePlan(plan);
    planConfiguration(plan, asked[0] ?? "", { settings });
    if (enable) await planAnswers(plan, all);
    const { state } = await applyPlan(plan, { approves: enable ? approvedBy(plan, asked, all) : undefined, yes });
    if (scope === "project") await warnOfOverrides(plan, all);
    return describeAll(workspace.home, state, all);
  });
}

/** Returns each spec's id. Direct sources come first, so that the registry hears what they need. */
async function planSpecs(plan: Plan, specs: string[], base: string): Promise<string[]> {
  const { session } = plan;
  const isDirect = (spec: string): boolean =>
    DIRECT.test(spec) || (session.options.sources ?? []).some(({ prefix }) => spec.startsWith(prefix));
  const [direct, listed] = [specs.filter(isDirect), specs.filter((spec) => !isDirect(spec))];
  const requests = listed.map(parsePluginRequest);
  const ids = new Map<string | undefined, string>();
  await session.each(direct, async (spec) =>
    ids.set(spec, await (await import("../plan/plan-direct.ts")).planNewSource(plan, spec, base)),
  );
  const answers = listed.length > 0 ? await planRegistry(plan, session.registries.usual(), requests, true) : [];
  for (const [at, { id, current }] of answers.entries()) {
    ids.set(listed[at], id);
    const { wanted, locked } = plan.draft.get(id) ?? {};
    const hint = wanted?.version
      ? `To move it, run \`plugport update ${id} --latest\`.`
      : "A plugin that needs it asks for an earlier one.";
    if (current) session.warn("held-back", `${id} stays at ${locked?.version}, though ${current} is current.`, hint);
  }
  return specs.flatMap((spec) => ids.get(spec) ?? []);
}

async function warnOfOverrides({ session, state, draft }: Plan, ids: Set<string>): Promise<void> {
  for (const [id, { wanted }] of (await readState(session, "user")).plugins) {
    if (!wanted.enabled || !ids.has(id) || state.plugins.has(id) || draft.get(id)?.wanted.enabled) continue;
    const message = `The project's ${id} is disabled, and counts in place of your own, which no longer runs here.`;
    session.warn("overridden", message, `Run \`plugport enable ${id}\`.`);
  }
}

function withPathHint(error: unknown, specs: string[], base: string): unknown {
  const path =
    NOT_AN_ID.has(errorCode(error) ?? "") && specs.find((spec) => !DIRECT.test(spec) && existsSync(join(base, spec)));
  if (!path || !isPlugportError(error)) return error;
  return new PlugportError(error.code, error.message, `If you mean the path, write ./${path}. ${error.hint}`);
}
