import type { LockedPlugin } from "../../../format/stored.ts";
import type { Scope } from "../../types.ts";

/** A release as revocations and policies know it. A file in Kodine's or SuperQode's own places has only an id. */
export type Subject = { id: string; scope?: Scope } & Partial<
  Pick<LockedPlugin, "registry" | "origin" | "version" | "declaredVersion" | "release" | "digest" | "renamedFrom">
>;

export function subjectOf({ id, locked }: { id: string; locked: LockedPlugin | null }, scope: Scope): Subject {
  return { ...locked, id, scope };
}

/** `pin` is its package's record, for one that a kodine.json names. */
export function discoveredSubject(
  { id, scope }: { id: string; scope: Scope },
  pin: LockedPlugin | null = null,
): Subject {
  return { ...pin, registry: undefined, id: `direct/${id}`, scope };
}
