import type { Metadata } from "next";
import type { ReactNode } from "react";
import { listLogins, signInProviders } from "../../lib/registry/accounts/sign-in.ts";
import { ApiForm } from "../_components/api-form.tsx";
import { Field } from "../_components/fields.tsx";
import { Heading } from "../_components/heading.tsx";
import { NewPassword } from "../_components/new-password.tsx";
import { Section } from "../_components/section.tsx";
import { SignInFailure } from "../_components/sign-in-failure.tsx";
import { accountContext, orNotFound, type SearchParams } from "../_lib/context.ts";
import { Tokens } from "./tokens.tsx";

export const metadata: Metadata = { title: "Account" };

export default async function AccountPage({
  searchParams,
}: {
  searchParams: Promise<SearchParams>;
}): Promise<ReactNode> {
  const context = await accountContext();
  const { registry, viewer } = context;
  const logins = await orNotFound(() => listLogins(context));
  return (
    <div className="max-w-3xl space-y-10">
      <div className="flex flex-wrap items-start justify-between gap-4">
        <Heading title="Account">
          {viewer.name}, {viewer.role}
        </Heading>
        <ApiForm path="/sign-out" submit="Sign out" next="/" />
      </div>
      <SignInFailure parameters={await searchParams} />
      <Tokens context={context} />
      <Section title="Signing in">
        <div className="card divide-line divide-y text-sm *:p-5">
          {signInProviders(registry).map(({ id, name }) => (
            <div key={id}>
              {logins.includes(id) ? (
                `You can sign in with ${name}.`
              ) : (
                <ApiForm
                  path={`/sign-in/${id}`}
                  values={{ next: "/account" }}
                  submit={`Connect ${name}`}
                  next="answer"
                />
              )}
            </div>
          ))}
          {logins.includes("credential") && (
            <div>
              <ApiForm
                path="/me/password"
                submit="Change password"
                done="It is changed, and your other sessions have ended."
              >
                <Field
                  label="Current password"
                  name="currentPassword"
                  type="password"
                  autoComplete="current-password"
                  required
                />
                <NewPassword label="New password" name="newPassword" />
              </ApiForm>
            </div>
          )}
        </div>
      </Section>
    </div>
  );
}
