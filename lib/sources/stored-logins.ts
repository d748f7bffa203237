// The tokens that `plugport login` keeps: a file for each registry, which only the user can read.
import { existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { withDefaultHost } from "../format/defaults.ts";
import { decodeText } from "../format/text.ts";

export function storedToken(home: string, url: string): string | null {
  const file = loginFile(home, url);
  return (existsSync(file) && decodeText(readFileSync(file)).trim()) || null;
}

export async function storeToken(home: string, url: string, token: string): Promise<string> {
  const file = loginFile(home, url);
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  await (await import("write-file-atomic")).default(file, `${token}\n`, { mode: 0o600 });
  return file;
}

/** False if there was none. */
export function forgetToken(home: string, url: string): boolean {
  const had = existsSync(loginFile(home, url));
  rmSync(loginFile(home, url), { force: true });
  return had;
}

function loginFile(home: string, url: string): string {
  return join(home, "logins", encodeURIComponent(withDefaultHost(url)));
}
