import type { Metadata } from "next";
import type { ReactNode } from "react";
import { ApiForm } from "../_components/api-form.tsx";
import { Field } from "../_components/fields.tsx";
import { Heading } from "../_components/heading.tsx";
import { NewPassword } from "../_components/new-password.tsx";
import { Notice } from "../_components/notice.tsx";
import { ProviderButtons } from "../_components/provider-buttons.tsx";
import { visitorContext, type SearchParams } from "../_lib/context.ts";
import { nextPage } from "../_lib/search-params.ts";

export const metadata: Metadata = { title: "Make an account" };

export default async function JoinPage({ searchParams }: { searchParams: Promise<SearchParams> }): Promise<ReactNode> {
  const { registry, viewer } = await visitorContext();
  const next = nextPage(await searchParams, "/dashboard");
  return (
    <div className="mx-auto max-w-sm space-y-5 sm:pt-6">
      <Heading title="Make an account">
        {!registry.signUp.includes("password") && "An invitation’s link works once, on this page."}
      </Heading>
      {viewer.by === "session" ? (
        <Notice>You are signed in as {viewer.name}. A new account takes its place in this browser.</Notice>
      ) : (
        <ProviderButtons registry={registry} next={next} />
      )}
      <div className="card p-5">
        <ApiForm path="/sign-up" secretAs="invitation" submit="Make the account" look="primary" next={next} isStacked>
          <Field label="Name" name="name" autoComplete="name" maxLength={100} required />
          <Field label="Email" name="email" type="email" autoComplete="username" required />
          <NewPassword label="Password" name="password" />
        </ApiForm>
      </div>
    </div>
  );
}
