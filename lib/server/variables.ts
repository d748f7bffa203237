import { PlugportError } from "../format/errors.ts";
import { hideLogin, quote } from "../format/text.ts";

export function variable(name: string): string | null {
  return process.env[name]?.trim() || null;
}

/** In lower case, split at commas and spaces. */
export function words(name: string): string[] {
  return (variable(name) ?? "")
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean);
}

export function number(name: string, otherwise: number, hint: string): number {
  const value = Number(variable(name) ?? otherwise);
  if (value >= 0) return value;
  throw invalid(name, variable(name), hint);
}

/** Anything unclear is refused, since a slip must not leave a registry open. */
export function flag(name: string): boolean {
  const value = variable(name) ?? "false";
  if (/^(0|false|no|off)$/i.test(value)) return false;
  if (/^(1|true|yes|on)$/i.test(value)) return true;
  throw invalid(name, value, "Write true or false.");
}

export function address(name: string): string | null {
  const text = variable(name);
  if (text === null) return null;
  const url = URL.parse(text);
  if (url && /^https?:$/.test(url.protocol) && !url.username) return url.origin + url.pathname.replace(/\/+$/, "");
  throw invalid(name, text, "Write a URL that starts with https://, with no login in it.");
}

export function invalid(name: string, value: string | null, hint: string): PlugportError {
  return new PlugportError(
    "invalid-config",
    `${name} holds ${quote(hideLogin(value ?? ""))}, which cannot be read.`,
    hint,
  );
}
