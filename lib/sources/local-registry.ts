// A running `plugport serve` leaves a note in its user's home, so that the same user's commands find it and its token.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { JsonNode } from "../format/json/json-node.ts";

export interface LocalRegistry {
  url: string;
  token: string;
}

/** Returns the function that takes the note away. */
export function announceLocalRegistry(home: string, registry: LocalRegistry): () => void {
  const file = join(home, "servers", `${process.pid}.json`);
  mkdirSync(join(home, "servers"), { recursive: true, mode: 0o700 });
  writeFileSync(file, JSON.stringify({ ...registry, startedAt: Date.now() }), { mode: 0o600 });
  return () => rmSync(file, { force: true });
}

/** The newest first. A dead server's note is passed over, since someone else may hold its port by now. */
export function runningLocalRegistries(home: string): LocalRegistry[] {
  const folder = join(home, "servers");
  const notes = (orNothing(() => readdirSync(folder)) ?? [])
    .filter((name) => /^[1-9]\d*\.json$/.test(name) && orNothing(() => process.kill(Number.parseInt(name), 0)))
    .map((name) =>
      JsonNode.of(
        orNothing((): unknown => JSON.parse(readFileSync(join(folder, name), "utf8"))),
        name,
      ),
    );
  return notes
    .toSorted((a, b) => Number(b.get("startedAt").value) - Number(a.get("startedAt").value))
    .flatMap((note) => {
      const [url, token] = [note.get("url").text, note.get("token").text];
      return url && token ? [{ url, token }] : [];
    });
}

function orNothing<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
