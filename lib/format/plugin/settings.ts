import type { JsonNode } from "../json/json-node.ts";
import { SETTING_TYPES, type Setting, type SettingValue } from "../model.ts";
import { truncate } from "../text.ts";
import type { Reading } from "./reading.ts";

/** The options that the manifest, its entry and their channels declare. Of two with one key, the first counts. */
export function readSettings(reading: Reading): Setting[] {
  const maps = [
    ...reading.declared("userConfig"),
    ...reading.declared("channels").map((node) => node.get("userConfig")),
  ];
  const settings = new Map<string, Setting>();
  for (const [key, node] of maps.flatMap((map) => map.entries())) {
    const first = settings.get(key) ?? settingOf(key, node);
    // Wherever it is called a secret, it is one.
    settings.set(key, { ...first, sensitive: first.sensitive || isOn(node.get("sensitive")) });
  }
  return [...settings.values()];
}

function settingOf(key: string, node: JsonNode): Setting {
  const bound = ({ value }: JsonNode): number | null => (typeof value === "number" ? value : null);
  return {
    key,
    type: SETTING_TYPES.find((type) => type === node.get("type").text?.toLowerCase()) ?? "string",
    title: truncate(node.get("title").text ?? key, 200),
    description: truncate(node.get("description").text ?? "", 1024),
    sensitive: false,
    required: isOn(node.get("required")),
    multiple: isOn(node.get("multiple")),
    default: valueOf(node.get("default")),
    options: node.get("options").items().map(valueOf).map(String),
    min: bound(node.get("min")),
    max: bound(node.get("max")),
  };
}

function isOn({ value, text }: JsonNode): boolean {
  return value === true || text?.toLowerCase() === "true";
}

function valueOf({ value }: JsonNode): SettingValue | null {
  if (Array.isArray(value)) return value.map(String);
  return typeof value === "string" || typeof value === "number" || typeof value === "boolean" ? value : null;
}
