// Whether a plugin is a guard, for when it cannot run: its absence must not let everything through.
import type { Capability, PinnedRelease } from "../model.ts";

/** What a plugin stands in the way of. */
export type Guarded = "tools" | "prompts";

export const HOOKS_LABEL = "hooks";
const GUARD_LABEL = /^(Pre_?Tool_?Use|PRE_ACTING|before_tool_call|permission_request)\b/i;
/** What code hooks is known only once it has run, but it has to name the hook. */
const SIGNS: [Guarded, RegExp][] = [
  [
    "tools",
    /tool\.(execute\.)?before|permission\.(ask|check)\b|before_tool_call|permission_request|permission_?rules"(?!\s*:\s*\[\s*\])/i,
  ],
  ["prompts", /chat\.authorizeIncoming|prompt\.authorize/],
];

/** By a lockfile's record alone. */
export function guardedBy({ format, capabilities }: Pick<PinnedRelease, "format" | "capabilities">): Guarded[] {
  const isGuard = (capability: Capability): boolean =>
    isUnreadableHooks(capability) ||
    (capability.kind === "hook" && GUARD_LABEL.test(capability.label ?? "")) ||
    (capability.kind === "permission" && format === "superqode");
  if (format === "downcity") return ["tools", "prompts"];
  return format === "kodine" || capabilities.some(isGuard) ? ["tools"] : [];
}

export function guardedByText(text: string): Guarded[] {
  // It is UTF-16, or damaged, and may say anything.
  if (text.slice(0, 100).includes("\0")) return ["tools"];
  return SIGNS.filter(([, sign]) => sign.test(text)).map(([guarded]) => guarded);
}

/** Whether a capability stands for a whole set of hooks that cannot be read, any of which may be a guard. */
export function isUnreadableHooks({ kind, label }: Capability): boolean {
  return kind === "unreadable" && label === HOOKS_LABEL;
}
