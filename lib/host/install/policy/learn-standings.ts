import { isPlugportError } from "../../../format/errors.ts";
import { nameKey } from "../../../format/identity.ts";
import type { Plan } from "../plan/plan.ts";
import { askRegistries, notAudited } from "./ask-registries.ts";
import { noticesOf } from "./notices.ts";

/** A registry that is down must not keep a project from being restored. */
export async function learnStandings({ session, state }: Plan): Promise<void> {
  for (const [registry, answer] of await askRegistries(session.home, session.registries, state)) {
    const notices = isPlugportError(answer)
      ? [notAudited(registry, answer)]
      : answer.flatMap((standing) => {
          const locked = state.plugins.get(nameKey(standing.id))?.locked;
          return locked?.release === standing.release ? noticesOf(standing, locked.version) : [];
        });
    for (const { code, message, hint } of notices) session.warn(code, message, hint);
  }
}
