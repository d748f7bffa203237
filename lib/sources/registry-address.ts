import { DEFAULT_REGISTRY, withDefaultHost } from "../format/defaults.ts";
import { PlugportError } from "../format/errors.ts";
import { hideLogin, quote } from "../format/text.ts";
import { runningLocalRegistries } from "./local-registry.ts";
import { storedToken } from "./stored-logins.ts";

export interface RegistryAddress {
  url: string;
  token: string | null;
  /** The token is one that `plugport login` kept. */
  isLogin?: true;
}

/** Which registry to talk to, and as whom. A token goes only to the registry that it belongs to. */
export function chooseRegistry(home: string, asked: { registry?: string; token?: string }): RegistryAddress {
  const running = runningLocalRegistries(home);
  const localAt = (url: string): RegistryAddress | undefined =>
    running.find((local) => local.url === withDefaultHost(url));
  const canonical = (text: string): string => localAt(normalizeUrl(text))?.url ?? normalizeUrl(text);

  const fromEnvironment = process.env.PLUGPORT_REGISTRY?.trim();
  const usual = fromEnvironment
    ? canonical(fromEnvironment)
    : ((localAt(DEFAULT_REGISTRY) ?? running[0])?.url ?? DEFAULT_REGISTRY);
  const url = asked.registry ? canonical(asked.registry) : usual;
  const usualToken = url === usual ? process.env.PLUGPORT_TOKEN?.trim() : undefined;
  const login = asked.token || usualToken ? null : storedToken(home, url);
  if (login) return { url, token: login, isLogin: true };
  return { url, token: asked.token || usualToken || localAt(url)?.token || null };
}

export function normalizeUrl(text: string): string {
  const url = URL.parse(text.trim());
  // The address is written to committed files, so it may hold no secret.
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password && !url.search) {
    return url.origin + url.pathname.replace(/\/+$/, "");
  }
  throw new PlugportError(
    "invalid-registry",
    `${quote(hideLogin(text).replace(/\?.*/s, "?…"))} cannot be a registry's address.`,
    `Write a URL that starts with http:// or https:// and has no login or query, such as ${DEFAULT_REGISTRY}. A token belongs in PLUGPORT_TOKEN.`,
  );
}

/** A registry that a project file names. It gets the caller's token only if it is the one that the caller chose. */
export function namedRegistry(home: string, registry: string, chosen: RegistryAddress): RegistryAddress {
  const named = chooseRegistry(home, { registry });
  return named.url === chosen.url ? chosen : named;
}
