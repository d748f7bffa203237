// Which tool a name means.
import { errorMessage } from "../../format/errors.ts";
import type { Diagnostic } from "../../format/model.ts";
import { quote } from "../../format/text.ts";
import type { Server, Services, Tool } from "./adapter.ts";
import type { ToolCall, Verdict } from "./points.ts";
import type { Member, Registrations } from "./registrations.ts";
import type { OwnTool } from "./types.ts";
import { inOurWords } from "./vocabulary.ts";

/** `member` is null for one of the embedder's own. */
export interface Held {
  member: Member | null;
  tool: Tool;
  verdict?: Verdict;
}

export interface Toolbox {
  /** Starts every MCP server. One that fails is reported and left out. */
  all(): Promise<Held[]>;
  /** Starts no other server than the tool's own. */
  find(name: string): Promise<Held | undefined>;
}

export function openToolbox({ members, servers }: Registrations, { options, report }: Services): Toolbox {
  // By our name for it, so that `Read` and `read` are one tool.
  const keyOf = (name: string): string => inOurWords<ToolCall>({ tool: name }, []).tool ?? name;
  const fixed = new Map<string, Held>((options.tools ?? []).map((tool) => [keyOf(tool.name), heldOwn(tool)]));
  for (const member of members) {
    for (const tool of member.activation.tools ?? []) {
      const earlier = fixed.get(keyOf(tool.name));
      // What the embedder's rules say of a name holds for whatever answers to it.
      if (!earlier || tool.replaces) fixed.set(keyOf(tool.name), { member, tool, verdict: earlier?.verdict });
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
      const own = fixed.get(keyOf(name));
      if (own) return own;
      const { tool } = inOurWords({ tool: name }, servers);
      for (const { member, server } of served) {
        if (!inOurWords<ToolCall>({ tool }, [server]).mcp) continue;
        const held = (await toolsOf(member, server)).find((each) => each.tool.name === tool);
        if (held) return held;
      }
      return undefined;
    },
  };
}

function heldOwn(own: OwnTool): Held {
  const { name, description, parameters, readOnly, verdict } = own;
  const execute: Tool["execute"] = async (args, context) => {
    const result = await own.execute(args, context);
    return typeof result === "string" ? { output: result } : result;
  };
  return { member: null, verdict, tool: { name, description, parameters, readOnly, execute } };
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
