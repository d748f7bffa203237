import { RemoteError } from "./retry.ts";

/**
 * The ways to one upstream, the one without credentials first, since only that shows whether it is public.
 * Once a route has worked, later calls begin with it.
 */
export function overRoutes<Route>(
  first: Route,
  withLogin?: Route,
): <T>(action: (route: Route) => Promise<T>) => Promise<T> {
  let needsLogin = false;
  return async (action) => {
    if (needsLogin && withLogin) return action(withLogin);
    try {
      return await action(first);
    } catch (error) {
      // A busy server says nothing about access, and must not turn a public repository private.
      if (!withLogin || !(error instanceof RemoteError) || ["busy", "absent"].includes(error.reason)) throw error;
      const result = await action(withLogin);
      if (error.reason !== "denied") {
        try {
          return await action(first);
        } catch (again) {
          if (!(again instanceof RemoteError) || again.reason === "busy") throw again;
        }
      }
      needsLogin = true;
      return result;
    }
  };
}
