import { STATUS_CODES } from "node:http";
import { isPlugportError } from "../format/errors.ts";
import type { Failure } from "../format/reports.ts";
import { revealControls } from "../format/text.ts";
import { TOKEN_HINT } from "../registry/feeds/open-repository.ts";
import { TooFast } from "./rate-limits.ts";

/** Every other code is a fault in the request. */
const STATUSES: Record<string, number> = {
  unauthorized: 401,
  "sign-in-failed": 401,
  forbidden: 403,
  "cross-site": 403,
  "invitation-invalid": 403,
  "invitation-needed": 403,
  "link-invalid": 403,
  "quota-exceeded": 403,
  suspended: 403,
  "invitation-not-found": 404,
  "provider-not-found": 404,
  "token-not-found": 404,
  "user-not-found": 404,
  "archive-not-found": 404,
  "collection-not-found": 404,
  "entry-not-found": 404,
  "job-not-found": 404,
  "marketplace-not-found": 404,
  "plugin-delisted": 404,
  "plugin-not-found": 404,
  "route-not-found": 404,
  "version-not-found": 404,
  "method-not-allowed": 405,
  "ambiguous-plugin": 409,
  "dependency-cycle": 409,
  "dependency-missing": 409,
  "already-listed": 409,
  "email-taken": 409,
  "is-a-collection": 409,
  "last-curator": 409,
  "name-clash": 409,
  "nothing-earlier": 409,
  "nothing-waiting": 409,
  "release-rejected": 409,
  "review-outdated": 409,
  "still-needed": 409,
  "version-taken": 409,
  "name-imitates": 409,
  "name-taken": 409,
  "not-frozen": 409,
  "version-conflict": 409,
  "release-revoked": 410,
  "release-yanked": 410,
  "limit-exceeded": 413,
  "rate-limited": 429,
  "internal-error": 500,
  "provider-unreachable": 502,
};

const INTERNAL: Failure = {
  code: "internal-error",
  message: "The registry failed.",
  hint: "Try again. The server's log has the cause.",
};

const ALWAYS = { "cache-control": "no-store", "x-content-type-options": "nosniff" };

/** An error as an RFC 9457 problem document. */
export function problemResponse(error: unknown, headers: Record<string, string> = {}): Response {
  const { status, code, message, hint } = failureOf(error);
  const problem = { type: "about:blank", title: STATUS_CODES[status], status, detail: message, code, hint };
  return new Response(JSON.stringify(problem), {
    status,
    headers: {
      "content-type": "application/problem+json",
      ...ALWAYS,
      ...(status === 401 && { "www-authenticate": "Bearer" }),
      ...(error instanceof TooFast && { "retry-after": String(error.seconds) }),
      ...headers,
    },
  });
}

/** An error as git prints it in a terminal. */
export function gitProblemResponse(error: unknown): Response {
  const { status, message, hint } = failureOf(error);
  return new Response(`${revealControls(message)}\n${status === 401 ? TOKEN_HINT : revealControls(hint)}\n`, {
    status,
    headers: {
      "content-type": "text/plain; charset=utf-8",
      ...ALWAYS,
      ...(status === 401 && { "www-authenticate": 'Basic realm="Plugport"' }),
    },
  });
}

function failureOf(error: unknown): Failure & { status: number } {
  if (!isPlugportError(error)) console.error(error);
  const { code, message, hint } = isPlugportError(error) ? error : INTERNAL;
  return { code, message, hint, status: STATUSES[code] ?? 400 };
}
