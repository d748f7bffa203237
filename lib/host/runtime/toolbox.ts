// Which tool a name means.
import { errorMessage } from "../../format/errors.ts";
import type { Diagnostic } from "../../format/model.ts";
import { quote } from "../../format/text.ts";
import type { Server, Services, Tool } from "./adapter.ts";
import { asText } from "./parts.ts";
import type { ToolCall } from "./points.ts";
import type { Member, Registrations } from "./registrations.ts";
import type { OwnTool } from "./types.ts";
import { inOurWords, ourName } from "./vocabulary.ts";

/** `member` is null for one of the embedder's own. */
export interface Held {
  member: Member | null;
  tool: Tool;
}

export interface Toolbox {
  /** Starts every MCP server. One that fails is reported and left out. */
  all(): Promise<Held[]>;
  /** Starts no other server than the tool's own. */
  find(name: string): Promise<Held | undefined>;
}

export function openToolbox({ members, servers }: Registrations, { options, report }: Services): Toolbox {
  const fixed = new Map<string, Held>((options.tools ?? []).map((tool) => [ourName(tool.name), heldOwn(tool)]));
  for (const member of members) {
    for (const tool of member.activation.tools ?? []) {
      const earlier = fixed.get(ourName(tool.name));
      if (!earlier || tool.replaces) fixed.set(ourName(tool.name), { member, tool });
      if (earlier && tool.replaces !== "openly") report(member.id, clash(member, tool, earlier));
    }
  }

  const toolsOf = async (member: Member, server: Server): Promise<Held[]> =>
    (await server.tools()).map((tool) => ({ member, tool }));
  const served = members.flatMap((member) => (member.activation.servers ?? []).map((server) => ({ member, server })));
  return {
    async all() {
      const lists = served.map(({ member, server }) =>
        toolsOf(member, server).catch((error: unknown) => {
          const hint = `Mend it, or run \`plugport disable ${member.id} mcp:${server.name}\`.`;
          report(member.id, { severity: "error", code: "server-failed", message: errorMessage(error), hint });
          return [];
        }),
      );
      const all = new Map(fixed);
      for (const held of (await Promise.all(lists)).flat()) {
        const earlier = all.get(held.tool.name);
        if (!earlier) all.set(held.tool.name, held);
        else if (held.member) report(held.member.id, clash(held.member, held.tool, earlier));
      }
      return [...all.values()];
    },
    async find(name) {
      const own = fixed.get(ourName(name));
      if (own) return own;
      const { tool, mcp } = inOurWords<ToolCall>({ tool: name }, servers);
      for (const { member, server } of served) {
        if (!inOurWords<ToolCall>({ tool }, [server]).mcp) continue;
        const namesakes = (await toolsOf(member, server)).filter((each) => each.tool.name === tool);
        const held = namesakes.find((each) => each.tool.mcp?.tool === mcp?.tool) ?? namesakes[0];
        if (held) return held;
      }
      return undefined;
    },
  };
}

function heldOwn(own: OwnTool): Held {
  const { name, description, parameters, readOnly } = own;
  const execute: Tool["execute"] = async (args, context) => {
    const result = await own.execute(args, context);
    // Plain JavaScript may give anything.
    if (typeof result === "string") return { output: result };
    return typeof result?.output === "string" ? result : { output: asText(result), data: result };
  };
  return { member: null, tool: { name, description, parameters, readOnly, execute } };
}

function clash({ id }: Member, { name, replaces }: Tool, earlier: Held): Diagnostic {
  const owner = earlier.member?.id ?? "the agent";
  return {
    severity: "warning",
    code: "name-taken",
    message: `The tool ${quote(name)} of ${id} ${replaces ? "replaces that of" : "is left out for that of"} ${owner}.`,
    hint: `\`plugport run ${id} ${name}\` calls it in any case. To have both, one must be renamed.`,
  };
}
