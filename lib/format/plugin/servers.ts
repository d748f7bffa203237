import { isObject, type JsonNode } from "../json/json-node.ts";
import type { Capability, Components } from "../model.ts";
import { didYouMean } from "../suggest.ts";
import { compareText, quote } from "../text.ts";
import { checkScripts } from "./check-scripts.ts";
import { addressOf, commandLine, otherCommands } from "./command-line.ts";
import type { Reading } from "./reading.ts";

type ServerKind = "mcp" | "lsp";

const SERVER_KEYS = ["type", "command", "args", "env", "cwd", "url", "headers", "extensionToLanguage", "envFile"];
const TRANSPORTS = ["stdio", "http", "sse", "ws", "streamable-http", "local"];
const BUNDLE = /\.(mcpb|dxt)$/i;

export function readServers(reading: Reading, kind: ServerKind): Map<string, JsonNode> {
  const key = `${kind}Servers`;
  const declared = reading.declared(key);
  for (const bundle of declared.filter(isBundle))
    reading.capabilities.push({ kind, detail: bundle.text ?? "", file: bundle.file });

  const servers = new Map<string, JsonNode>();
  for (const configuration of reading.configurations(
    key,
    reading.layout[kind],
    declared.filter((node) => !isBundle(node)),
  )) {
    for (const [name, server] of serversIn(reading, configuration, wrappersOf(kind))) {
      const capabilities = serverCapabilities(kind, name, server);
      reading.capabilities.push(...capabilities);
      checkServer(reading, kind, server);
      if (isObject(server.value)) servers.set(name, server);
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
  return new Map([...servers].toSorted(([a], [b]) => compareText(a, b)));
}

/** The keys under which one host or another expects the map of servers. */
export function wrappersOf(kind: ServerKind): string[] {
  return [`${kind}Servers`, `${kind}_servers`, "servers"];
}

export function isBundle(node: JsonNode): boolean {
  return BUNDLE.test(node.text ?? "");
}

export function summarizeServers(servers: Map<string, JsonNode>): Components["mcpServers"] {
  return Array.from(servers, ([name, { file }]) => ({ name, file }));
}

function checkServer(reading: Reading, kind: ServerKind, server: JsonNode): void {
  const warn = (node: JsonNode, message: string, hint: string): void =>
    reading.diagnostics.warn("invalid-server", message, hint, node.place);
  reading.warnOfMisspelt(server, SERVER_KEYS);
  checkScripts(reading, server, "server");
  const [type, args] = [server.get("type"), server.get("args")];
  if (kind === "mcp" && type.text !== null && !TRANSPORTS.includes(type.text))
    warn(
      type,
      `${quote(type.text)} is not a type of server.`,
      didYouMean(type.text, TRANSPORTS, "Write stdio, http or sse."),
    );
  if (args.exists && !Array.isArray(args.value)) warn(args, '"args" is not a list.', 'Write ["--flag", "value"].');
  if (
    kind === "lsp" &&
    server.get("command").exists &&
    !server.get("extensionToLanguage").exists &&
    !server.get("fileExtensions").exists
  )
    warn(server, "The language server is for no kind of file.", 'Add "extensionToLanguage": { ".ts": "typescript" }.');
}

/** Hosts know different wrappers, and take what they do not know for a bare map, so every reading counts. */
function serversIn(reading: Reading, configuration: JsonNode, wrappers: string[]): [string, JsonNode][] {
  const isServer = (node: JsonNode): boolean => commandLine(node) !== null || addressOf(node) !== null;
  const wrapped = wrappers.map((wrapper) => configuration.get(wrapper)).filter((node) => node.exists);
  if (wrapped.length === 0) reading.warnOfMisspelt(configuration, wrappers.slice(0, 1), (node) => !isServer(node));
  const maps = wrapped.length > 0 ? wrapped : [configuration];
  for (const { file, value } of maps)
    if (!isObject(value)) reading.unreadable(file, `The servers are ${quote(value)}, not a map by name.`);
  return [
    ...maps.flatMap((map) => map.entries()).filter(([name, server]) => name !== "$schema" || isServer(server)),
    ...(wrapped.length > 0 ? configuration.entries().filter(([, node]) => isServer(node)) : []),
  ];
}

export function serverCapabilities(kind: ServerKind, label: string, server: JsonNode): Capability[] {
  const { file } = server;
  const details = [
    commandLine(server),
    addressOf(server),
    server.get("headersHelper").text,
    ...otherCommands(server),
  ].flatMap((detail) => detail ?? []);
  if (details.length > 0) return details.map((detail) => ({ kind, detail, file, label }));
  return [{ kind: "unreadable", detail: `The server ${quote(label)} has no command or address.`, file }];
}

/** Codex's connectors, which are MCP servers that it knows by id. */
export function appCapabilities(reading: Reading): Capability[] {
  return reading
    .configurations("apps", reading.layout.apps, reading.declared("apps"))
    .flatMap((node) => node.get("apps").entries())
    .map(([label, app]) => ({
      kind: "mcp",
      detail: `app ${app.get("id").text ?? quote(app.value)}`,
      file: app.file,
      label,
    }));
}
