import type { Metadata } from "next";
import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { ApiForm } from "../_components/api-form.tsx";
import { Field } from "../_components/fields.tsx";
import { Heading } from "../_components/heading.tsx";
import { ProviderButtons } from "../_components/provider-buttons.tsx";
import { SignInFailure } from "../_components/sign-in-failure.tsx";
import { visitorContext, type SearchParams } from "../_lib/context.ts";
import { nextPage } from "../_lib/search-params.ts";

export const metadata: Metadata = { title: "Sign in" };

export default async function SignInPage({
  searchParams,
}: {
  searchParams: Promise<SearchParams>;
}): Promise<ReactNode> {
  const { registry, viewer } = await visitorContext();
  const parameters = await searchParams;
  const next = nextPage(parameters, registry.isPrivate ? "/" : "/dashboard");
  if (viewer.by === "session") redirect(next);
  return (
    <div className="mx-auto max-w-sm space-y-5 sm:pt-6">
      <Heading title="Sign in">
        {registry.isPrivate ? "This registry is private." : "To publish and manage marketplaces."}
      </Heading>
      <SignInFailure parameters={parameters} />
      <ProviderButtons registry={registry} next={next} />
      <div className="card p-5">
        <ApiForm path="/sign-in" submit="Sign in" look="primary" next={next} isStacked>
          <Field label="Email" name="email" type="email" autoComplete="username" required />
          <Field label="Password" name="password" type="password" autoComplete="current-password" required />
        </ApiForm>
      </div>
      <p className="text-muted text-sm">
        {registry.signUp.length > 0 ? (
          <>
            New here?{" "}
            <a href={`/join?next=${encodeURIComponent(next)}`} className="link">
              Make an account
            </a>
            .
          </>
        ) : (
          "New accounts are by invitation from this registry’s operator."
        )}
      </p>
    </div>
  );
}
