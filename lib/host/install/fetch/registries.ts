import { errorCode } from "../../../format/errors.ts";
import { chooseRegistry, namedRegistry, type RegistryAddress } from "../../../sources/registry-address.ts";
import { createRegistryClient, type RegistryClient } from "../../../sources/registry-client.ts";
import type { Workspace } from "../state/workspace.ts";

export interface Registries {
  /** The one that the user chose. */
  usual(): RegistryClient;
  /** One that a project file names. */
  at(url: string): RegistryClient;
  /** The user's own choice, if they made one, for what another registry cannot be reached for. */
  mirrorOf(url: string): RegistryClient | null;
  /** Tries once more after a broken connection. A registry that fails twice is not tried again in this command. */
  reach<T>(client: RegistryClient, action: () => Promise<T>): Promise<T>;
}

export function isUnreachable(error: unknown): boolean {
  return errorCode(error) === "registry-unreachable";
}

export function openRegistries({ home, options }: Workspace): Registries {
  const clients = new Map<string, RegistryClient>();
  const outages = new Map<string, unknown>();
  let chosen: RegistryAddress | undefined;
  const address = (): RegistryAddress => (chosen ??= chooseRegistry(home, options));

  function at(url: string): RegistryClient {
    const client = clients.get(url) ?? createRegistryClient(namedRegistry(home, url, address()));
    clients.set(url, client);
    return client;
  }

  return {
    usual: () => at(address().url),
    at,
    mirrorOf(url) {
      const isChosen = Boolean(options.registry ?? process.env.PLUGPORT_REGISTRY?.trim());
      return isChosen && address().url !== at(url).url ? at(address().url) : null;
    },
    async reach({ url }, action) {
      if (outages.has(url)) throw outages.get(url);
      try {
        return await action().catch((error: unknown) => (isUnreachable(error) ? action() : Promise.reject(error)));
      } catch (error) {
        if (isUnreachable(error)) outages.set(url, error);
        throw error;
      }
    },
  };
}
