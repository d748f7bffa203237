import { plugportHome } from "../sources/home.ts";
import { chooseRegistry } from "../sources/registry-address.ts";
import { createRegistryClient, type RegistryClient } from "../sources/registry-client.ts";
import type { CommonOptions } from "./command.ts";

export function openClient({ registry }: CommonOptions): RegistryClient {
  return createRegistryClient(chooseRegistry(plugportHome(), { registry }));
}
