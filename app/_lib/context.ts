import { headers } from "next/headers";
import { notFound } from "next/navigation";
import { DEFAULT_REGISTRY, withDefaultHost } from "../../lib/format/defaults.ts";
import { isPlugportError } from "../../lib/format/errors.ts";
import { shellWord } from "../../lib/format/text.ts";
import { ANONYMOUS, identify } from "../../lib/registry/access.ts";
import type { Context } from "../../lib/registry/registry.ts";
import { nextServices } from "../../lib/server/in-next.ts";

export type SearchParams = Record<string, string | string[] | undefined>;

export async function pageContext(): Promise<Context> {
  // Reading the headers first keeps a build from opening any database.
  const authorization = (await headers()).get("authorization");
  const { registry, operatorToken } = await nextServices();
  return { registry, viewer: identify(authorization, operatorToken) ?? ANONYMOUS };
}

/** What a command needs in order to reach this registry: nothing, at the default address. */
export async function registryFlag(): Promise<string> {
  const request = await headers();
  const scheme = request.get("x-forwarded-proto") === "https" ? "https" : "http";
  const host = /^[\w.:[\]-]+$/.exec(request.get("host") ?? "")?.[0];
  const url = (await nextServices()).publicUrl ?? (host ? `${scheme}://${host}` : DEFAULT_REGISTRY);
  return withDefaultHost(url) === DEFAULT_REGISTRY ? "" : ` --registry ${shellWord(url)}`;
}

/** What the viewer may not see is as absent as what does not exist. */
export async function orNotFound<T>(read: () => Promise<T>): Promise<T> {
  try {
    return await read();
  } catch (error) {
    if (isPlugportError(error)) notFound();
    throw error;
  }
}
