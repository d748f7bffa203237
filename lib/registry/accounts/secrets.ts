import { randomBytes } from "node:crypto";

const DAY_MS = 24 * 60 * 60 * 1000;

/** The prefix lets a secret scanner know it. */
export function newSecret(prefix: string): string {
  return `${prefix}_${randomBytes(32).toString("base64url")}`;
}

export function daysFromNow(days: number): string {
  return new Date(Date.now() + days * DAY_MS).toISOString();
}
