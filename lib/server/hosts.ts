const LOOPBACK = /^(127(\.\d+){3}|([\w-]+\.)*localhost|::1|\[::1\])(:\d+)?$/i;

/**
 * Which Host headers to answer. A web page can point its own name at 127.0.0.1 and so read a server that is meant
 * for this machine alone; its requests still carry that name.
 */
export function allowedHosts(boundTo: string, publicUrl: string | null): (host: string | undefined) => boolean {
  if (!LOOPBACK.test(boundTo)) return () => true;
  const publicName = publicUrl && new URL(publicUrl).hostname;
  return (host = "localhost") => LOOPBACK.test(host) || URL.parse(`http://${host}`)?.hostname === publicName;
}

/** The address at which this machine reaches its own server. */
export function localUrl(boundTo: string, port: number): string {
  const host = boundTo === "0.0.0.0" || boundTo === "::" ? "127.0.0.1" : boundTo;
  return new URL(`http://${host.includes(":") ? `[${host}]` : host}:${port}`).origin;
}
