import { isObject, type JsonNode } from "../json/json-node.ts";
import type { Capability, Components } from "../model.ts";
import { compareText, quote } from "../text.ts";
import { commandLine } from "./command-line.ts";
import type { Reading } from "./reading.ts";

type ServerKind = "mcp" | "lsp";

const BUNDLE = /\.(mcpb|dxt)$/i;

export function readServers(reading: Reading, kind: ServerKind): Components["mcpServers"] {
  const key = `${kind}Servers`;
  const declared = reading.declared(key);
  const isBundle = (node: JsonNode): boolean => BUNDLE.test(node.text ?? "");
  for (const bundle of declared.filter(isBundle))
    reading.capabilities.push({ kind, detail: bundle.text ?? "", file: bundle.file });

  const servers = new Map<string, string>();
  for (const configuration of reading.configurations(
    `.${kind}.json`,
    declared.filter((node) => !isBundle(node)),
  )) {
    const wrapped = [key, `${kind}_servers`, "servers"]
      .map((wrapper) => configuration.get(wrapper))
      .find((node) => node.exists);
    const map = wrapped ?? configuration;
    if (!isObject(map.value)) reading.unreadable(map.file, `The servers are ${quote(map.value)}, not a map by name.`);
    for (const [name, server] of map.entries()) {
      if (name === "$schema") continue;
      const capabilities = serverCapabilities(kind, name, server);
      reading.capabilities.push(...capabilities);
      if (isObject(server.value)) servers.set(name, server.file);
      const fault = capabilities.find((capability) => capability.kind === "unreadable");
      if (fault)
        reading.diagnostics.warn(
          "invalid-server",
          fault.detail,
          'Give it a "command" to start or a "url" to reach.',
          server.place,
        );
    }
  }
  return Array.from(servers, ([name, file]) => ({ name, file })).toSorted((a, b) => compareText(a.name, b.name));
}

export function serverCapabilities(kind: ServerKind, label: string, server: JsonNode): Capability[] {
  const { file } = server;
  const details = [commandLine(server), server.get("url").text, server.get("headersHelper").text].flatMap(
    (detail) => detail ?? [],
  );
  if (details.length > 0) return details.map((detail) => ({ kind, detail, file, label }));
  return [{ kind: "unreadable", detail: `The server ${quote(label)} has no command or address.`, file }];
}
