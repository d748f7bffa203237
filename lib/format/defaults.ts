export const DEFAULT_HOST = "127.0.0.1";
export const DEFAULT_PORT = 4680;
export const DEFAULT_REGISTRY = `http://${DEFAULT_HOST}:${DEFAULT_PORT}`;

/** A registry's address with `localhost` spelled as the server spells it. */
export function withDefaultHost(url: string): string {
  return url.replace("//localhost:", `//${DEFAULT_HOST}:`);
}
