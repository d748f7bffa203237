import type { JsonNode } from "../json/json-node.ts";
import type { Capability, CapabilityKind } from "../model.ts";
import { hookCapability, hooksIn } from "./hooks.ts";
import type { Reading } from "./reading.ts";
import { serverCapabilities } from "./servers.ts";

const GRANT_KEYS = ["allowed-tools", "allowed_tools", "allowedTools"];

/** What a skill, command or agent runs or is granted, by its front matter and its text. */
export function promptCapabilities(reading: Reading, frontMatter: JsonNode, shell: string[]): Capability[] {
  const listed = (kind: CapabilityKind, detail: string): Capability[] =>
    detail ? [{ kind, detail, file: frontMatter.file }] : [];
  const mode = frontMatter.get("permissionMode").text;
  const servers = frontMatter
    .get("mcpServers")
    .items()
    .flatMap((node) => node.entries());
  return [
    ...GRANT_KEYS.flatMap((key) => listed("tool-grant", frontMatter.get(key).texts().join(", "))),
    ...listed("permission", mode ? `permissionMode: ${mode}` : ""),
    ...shell.flatMap((command) => listed("inline-shell", command)),
    ...hooksIn(reading, frontMatter.get("hooks")).map(hookCapability),
    ...servers.flatMap(([name, server]) => serverCapabilities("mcp", name, server)),
  ];
}
