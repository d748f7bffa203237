import { sha256 } from "../../format/digest.ts";
import { PlugportError } from "../../format/errors.ts";
import type { Registry } from "../registry.ts";

export const CALLBACK_BASE = "/api/auth";
export const PASSWORD_LENGTH = { least: 10, most: 128 };
export const RESET_HOURS = 24;
/** A path that no browser takes for another site's address. */
export const LOCAL_PATH = /^\/(?!\/)[\w./?=&%+-]{0,500}$/;

const NEW_LINK = "Ask the operator for a new link.";
const EXISTS: Refusal = [
  "email-taken",
  "An account has that email address already.",
  "Sign in to it as you did before. You can add other ways to sign in on its page.",
];
const BAD_PASSWORD: Refusal = [
  "invalid-password",
  `A password takes ${PASSWORD_LENGTH.least} to ${PASSWORD_LENGTH.most} characters.`,
  "Choose another.",
];
const WRONG: Refusal = [
  "sign-in-failed",
  "The email address or the password is wrong.",
  "Try again. The operator can give you a link that sets a new password.",
];

type Refusal = [code: string, message: string, hint: string];

/** By better-auth's code, or by ours where our own hooks refuse. */
const REFUSALS: Record<string, Refusal> = {
  "invitation-needed": [
    "invitation-needed",
    "This registry takes new accounts by invitation.",
    "Ask its operator for a link, or open yours again.",
  ],
  "invitation-invalid": ["invitation-invalid", "That invitation is used, withdrawn or out of date.", NEW_LINK],
  suspended: ["suspended", "This account is suspended.", "Ask the operator."],
  invalid_token: ["link-invalid", "That link is used or out of date.", NEW_LINK],
  invalid_email_or_password: WRONG,
  invalid_email: WRONG,
  invalid_password: ["sign-in-failed", "That is not your current password.", "Try again."],
  password_too_short: BAD_PASSWORD,
  password_too_long: BAD_PASSWORD,
  user_already_exists_use_another_email: EXISTS,
  account_not_linked: EXISTS,
  account_already_linked_to_different_user: [
    "login-taken",
    "That login belongs to another account here.",
    "Sign out, and sign in with it.",
  ],
  email_not_found: [
    "email-missing",
    "The provider gave no email address.",
    "Confirm an address there, then try again.",
  ],
  access_denied: [
    "sign-in-failed",
    "You did not allow the sign-in.",
    "Try again, from your invitation's link if you have one.",
  ],
};

export function signInRefusal(code: string): PlugportError {
  const key = code.toLowerCase();
  const otherwise: Refusal = ["sign-in-failed", "The sign-in did not go through.", "Try again, or ask the operator."];
  return new PlugportError(...((Object.hasOwn(REFUSALS, key) && REFUSALS[key]) || otherwise));
}

/** Cookies know no ports, so two registries on one machine need different names. */
export function cookiePrefix({ secret }: Registry): string {
  return `plugport-${sha256(`cookie ${secret}`).slice(0, 6)}`;
}
