import type { Format } from "../../format/model.ts";
import type { Adapter, Services } from "../runtime/adapter.ts";
import type { DowncityAdapter } from "./downcity/adapter.ts";

type Adapters = Record<Exclude<Format, "downcity">, () => Promise<Adapter>> & {
  downcity: () => Promise<DowncityAdapter>;
};

/** Each system's code is loaded when a runtime first needs it. */
export function loadAdapters(services: Services): Adapters {
  function once<T extends Adapter>(load: () => Promise<T>): () => Promise<T> {
    let adapter: Promise<T> | undefined;
    return () => (adapter ??= load());
  }
  return {
    claude: once(async () => (await import("./claude/adapter.ts")).claudeAdapter(services)),
    kodine: once(async () => (await import("./kodine/adapter.ts")).kodineAdapter(services)),
    superqode: once(async () => (await import("./superqode/adapter.ts")).superqodeAdapter(services)),
    downcity: once(async () => (await import("./downcity/adapter.ts")).downcityAdapter(services)),
  };
}
