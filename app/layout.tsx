import "@fontsource-variable/geist";
import "@fontsource-variable/geist-mono";
import "./globals.css";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { visitorContext } from "./_lib/context.ts";

export const dynamic = "force-dynamic";

export const metadata: Metadata = {
  title: { default: "Plugport", template: "%s · Plugport" },
  description: "Plugins for coding agents, with exact versions and a list of what each one runs.",
};

export default async function Layout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const { registry, viewer } = await visitorContext();
  const isKnown = viewer.role !== "anonymous";
  const links = {
    ...((isKnown || !registry.isPrivate) && {
      Search: "/search",
      Marketplaces: "/#marketplaces",
      Collections: "/collections",
      Publish: "/publish",
    }),
    ...(isKnown && { Dashboard: "/dashboard" }),
    ...(viewer.role === "operator" && { Operator: "/admin" }),
    ...(isKnown ? { Account: "/account" } : { "Sign in": "/sign-in" }),
  };
  return (
    <html lang="en">
      <body className="bg-page text-ink flex min-h-screen flex-col font-sans text-[15px] leading-relaxed wrap-break-word antialiased">
        <header className="border-line border-b">
          <nav
            aria-label="Site"
            className="mx-auto flex min-h-14 max-w-6xl flex-wrap items-center gap-x-5 gap-y-1 px-5 py-3 text-sm"
          >
            <a
              href="/"
              className="mr-auto flex max-sm:basis-full items-center gap-2 text-base font-semibold tracking-tight"
            >
              <img src="/icon.svg" alt="" width={24} height={24} />
              Plugport
            </a>
            {Object.entries(links).map(([name, href]) => (
              <a key={name} href={href} className="text-muted hover:text-ink">
                {name}
              </a>
            ))}
          </nav>
        </header>
        <main className="mx-auto w-full max-w-6xl grow px-5 py-8 sm:py-10">{children}</main>
        <footer className="border-line text-muted border-t text-sm">
          <p className="mx-auto max-w-6xl px-5 py-6">
            Trust says who lists a plugin, not what it does. An enabled plugin runs with your rights, so read what it
            runs first.{" "}
            <a href="/api/v1/openapi.json" className="link">
              API
            </a>
          </p>
        </footer>
      </body>
    </html>
  );
}
