import type { ReactNode } from "react";
import { PASSWORD_LENGTH } from "../../lib/registry/accounts/rules.ts";
import { Field } from "./fields.tsx";

export function NewPassword({ name, label }: { name: string; label: string }): ReactNode {
  const { least, most } = PASSWORD_LENGTH;
  return (
    <Field
      label={label}
      note={`(${least} characters or more)`}
      name={name}
      type="password"
      autoComplete="new-password"
      minLength={least}
      maxLength={most}
      required
    />
  );
}
