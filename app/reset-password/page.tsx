import type { Metadata } from "next";
import type { ReactNode } from "react";
import { ApiForm } from "../_components/api-form.tsx";
import { Heading } from "../_components/heading.tsx";
import { NewPassword } from "../_components/new-password.tsx";

export const metadata: Metadata = { title: "Set a password" };

export default function ResetPasswordPage(): ReactNode {
  return (
    <div className="mx-auto max-w-sm space-y-5 sm:pt-6">
      <Heading title="Set a password">The operator’s link works once. It ends your sessions and tokens.</Heading>
      <div className="card p-5">
        <ApiForm
          path="/reset-password"
          values={{ token: "" }}
          secretAs="token"
          submit="Set the password"
          look="primary"
          next="/sign-in"
          isStacked
        >
          <NewPassword label="New password" name="newPassword" />
        </ApiForm>
      </div>
    </div>
  );
}
