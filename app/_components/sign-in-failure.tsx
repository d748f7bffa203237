import type { ReactNode } from "react";
import { signInRefusal } from "../../lib/registry/accounts/rules.ts";
import type { SearchParams } from "../_lib/context.ts";
import { firstValue } from "../_lib/search-params.ts";
import { ActionStatus } from "./action-status.tsx";

/** Only the code is taken from the address, so that a link cannot put words on the page. */
export function SignInFailure({ parameters }: { parameters: SearchParams }): ReactNode {
  const code = firstValue(parameters.error);
  return code && <ActionStatus failure={signInRefusal(code)} />;
}
