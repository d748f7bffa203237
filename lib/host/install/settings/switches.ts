import { nameKey } from "../../../format/identity.ts";
import type { WantedPlugin } from "../../../format/stored.ts";

export function switchReader(switches: WantedPlugin["components"] = {}): (name: string) => boolean {
  const byKey = new Map(Object.entries(switches).map(([name, isOn]) => [plain(name), isOn]));
  return (name) => byKey.get(plain(name)) ?? byKey.get(`${name.split(":")[0]}:*`) ?? true;
}

export function plain(name: string): string {
  return nameKey(name).replace(/\s*:\s*/, ":");
}
