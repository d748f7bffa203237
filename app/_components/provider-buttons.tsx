import type { ReactNode } from "react";
import { signInProviders } from "../../lib/registry/accounts/sign-in.ts";
import type { Registry } from "../../lib/registry/registry.ts";
import { ApiForm } from "./api-form.tsx";

/** An invitation in the page's fragment goes along. */
export function ProviderButtons({ registry, next }: { registry: Registry; next: string }): ReactNode {
  return signInProviders(registry).map(({ id, name }) => (
    <ApiForm
      key={id}
      path={`/sign-in/${id}`}
      values={{ next }}
      secretAs="invitation"
      submit={`Continue with ${name}`}
      next="answer"
      isStacked
    />
  ));
}
