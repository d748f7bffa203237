import ipaddr from "ipaddr.js";

/**
 * Whom a rate limit counts. Behind a proxy, which is a private peer of a registry that has a public address, it is the
 * address that the proxy added last; whatever stands before that is the client's own word.
 */
export function clientAddress(peer: string, forwardedFor: string | null, hasProxy: boolean): string {
  const isProxy = hasProxy && ipaddr.isValid(peer) && ipaddr.process(peer).range() !== "unicast";
  const forwarded = isProxy ? forwardedFor?.split(",").at(-1)?.trim() : undefined;
  const text = forwarded && ipaddr.isValid(forwarded) ? forwarded : peer;
  if (!ipaddr.isValid(text)) return text;
  // One customer has a whole /64.
  return ipaddr.process(text).toByteArray().slice(0, 8).join(".");
}
