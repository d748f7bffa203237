import type { Registry } from "../registry.ts";
import type { Auth } from "./create-auth.ts";

const instances = new WeakMap<Registry, Promise<Auth>>();

/** Loaded on demand, since it is large and many registries only ever see tokens. */
export function authOf(registry: Registry): Promise<Auth> {
  const auth = instances.get(registry) ?? import("./create-auth.ts").then(({ createAuth }) => createAuth(registry));
  instances.set(registry, auth);
  return auth;
}
