import { headers } from "next/headers";
import { notFound, redirect } from "next/navigation";
import { cache } from "react";
import { attempt } from "../../lib/format/attempt.ts";
import { DEFAULT_REGISTRY, withDefaultHost } from "../../lib/format/defaults.ts";
import { isPlugportError } from "../../lib/format/errors.ts";
import { shellWord } from "../../lib/format/text.ts";
import { ANONYMOUS, isOperator } from "../../lib/registry/access.ts";
import { identify } from "../../lib/registry/accounts/identify.ts";
import type { Context } from "../../lib/registry/registry.ts";
import { nextServices } from "../../lib/server/in-next.ts";
import { PATH_HEADER } from "../../lib/server/proxy-pages.ts";

export type SearchParams = Record<string, string | string[] | undefined>;

/** Whoever is asking, even if they may see nothing. */
export const visitorContext = cache(async (): Promise<Context> => {
  // Reading the headers first keeps a build from opening any database.
  const request = await headers();
  const { registry } = await nextServices();
  const identified = await attempt(() => identify(registry, (name) => request.get(name)));
  return { registry, viewer: isPlugportError(identified) ? ANONYMOUS : identified.viewer };
});

/** For a page that anyone may read, unless the registry is private. */
export async function pageContext(): Promise<Context> {
  const context = await visitorContext();
  return context.registry.isPrivate ? accountContext() : context;
}

export async function accountContext(): Promise<Context> {
  const context = await visitorContext();
  if (context.viewer.role !== "anonymous") return context;
  const next = (await headers()).get(PATH_HEADER) ?? "/";
  redirect(next === "/" ? "/sign-in" : `/sign-in?next=${encodeURIComponent(next)}`);
}

export async function operatorContext(): Promise<Context> {
  const context = await accountContext();
  return isOperator(context.viewer) ? context : notFound();
}

/** The address at which the visitor reaches this registry. */
export async function registryUrl(): Promise<string> {
  const request = await headers();
  const scheme = request.get("x-forwarded-proto") === "https" ? "https" : "http";
  const host = /^[\w.:[\]-]+$/.exec(request.get("host") ?? "")?.[0];
  return (await nextServices()).registry.publicUrl ?? (host ? `${scheme}://${host}` : DEFAULT_REGISTRY);
}

/** What a command needs in order to reach this registry: nothing, at the default address. */
export async function registryFlag(): Promise<string> {
  const url = await registryUrl();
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
