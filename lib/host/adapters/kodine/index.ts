// `plugport/kodine`, which plugins also import as `@kodine-ai/plugin`.
import type { z } from "zod";
import type { ToolDefinition } from "./types.ts";
import { loadZod } from "./zod.ts";

export type * from "./types.ts";

interface ToolHelper {
  <Args extends z.ZodRawShape>(definition: ToolDefinition<Args>): ToolDefinition<Args>;
  /** Zod. */
  readonly schema: typeof z;
}

const identity = <Definition>(definition: Definition): Definition => definition;

/** Gives its argument back, with the types of `execute`'s arguments worked out. */
export const tool: ToolHelper = Object.setPrototypeOf(
  identity,
  Object.create(Function.prototype, { schema: { get: loadZod } }),
);
