import { STATUS_CODES } from "node:http";
import { isPlugportError } from "../format/errors.ts";
import type { Failure } from "../format/reports.ts";

/** Every other code is a fault in the request. */
const STATUSES: Record<string, number> = {
  unauthorized: 401,
  "archive-not-found": 404,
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
  "name-taken": 409,
  "version-conflict": 409,
  "release-revoked": 410,
  "limit-exceeded": 413,
  "internal-error": 500,
};

const INTERNAL: Failure = {
  code: "internal-error",
  message: "The registry failed.",
  hint: "Try again. The server's log has the cause.",
};

/** An error as an RFC 9457 problem document. */
export function problemResponse(error: unknown, headers: Record<string, string> = {}): Response {
  if (!isPlugportError(error)) console.error(error);
  const { code, message, hint } = isPlugportError(error) ? error : INTERNAL;
  const status = STATUSES[code] ?? 400;
  const problem = { type: "about:blank", title: STATUS_CODES[status], status, detail: message, code, hint };
  return new Response(JSON.stringify(problem), {
    status,
    headers: {
      "content-type": "application/problem+json",
      "cache-control": "no-store",
      "x-content-type-options": "nosniff",
      ...(status === 401 && { "www-authenticate": "Bearer" }),
      ...headers,
    },
  });
}
