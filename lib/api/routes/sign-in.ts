import * as z from "zod";
import { PROVIDERS } from "../../format/accounts.ts";
import { CALLBACK_BASE, LOCAL_PATH } from "../../registry/accounts/rules.ts";
import {
  changePassword,
  finishSignIn,
  resetPassword,
  signIn,
  signOut,
  signUp,
  startSignIn,
} from "../../registry/accounts/sign-in.ts";
import { done } from "../account-shapes.ts";
import { route, type Exchange, type Route } from "../route.ts";
import { redirect } from "../shapes.ts";

const email = z.string().trim().toLowerCase().max(254).pipe(z.email());
const password = z.string().min(1).max(1000);
const secret = z.string().trim().max(200);

function withCookies({ cookies }: Exchange, given: string[]): { ok: true } {
  cookies.push(...given);
  return { ok: true };
}

export const SIGN_IN_ROUTES: Route[] = [
  route({
    id: "signUp",
    method: "POST",
    path: "/api/v1/sign-up",
    summary: "Makes an account with a password, and signs in",
    access: "open",
    rate: "signUp",
    body: z.object({ name: z.string().trim().min(1).max(100), email, password, invitation: secret.optional() }),
    answer: done,
    problems: [403, 409],
    handle: async (context, { body, exchange }) => withCookies(exchange, await signUp(context, body)),
  }),
  route({
    id: "signIn",
    method: "POST",
    path: "/api/v1/sign-in",
    summary: "Begins a browser's session",
    access: "open",
    rate: "signIn",
    body: z.object({ email, password }),
    answer: done,
    async handle(context, { body, exchange }) {
      await exchange.limit("password", `${exchange.client()} ${body.email}`);
      await exchange.limit("passwordAnywhere", body.email);
      return withCookies(exchange, await signIn(context, body));
    },
  }),
  route({
    id: "startSignIn",
    method: "POST",
    path: "/api/v1/sign-in/{provider}",
    summary: "Where to send the browser to sign in with a provider, or to add it to the account",
    access: "open",
    rate: "signIn",
    params: z.object({ provider: z.enum(PROVIDERS) }),
    body: z.object({
      next: z.string().regex(LOCAL_PATH).default("/dashboard").describe("The page to come back to."),
      invitation: secret.optional(),
    }),
    answer: z.object({ url: z.string() }),
    problems: [403, 404],
    async handle(context, { params, body, exchange }) {
      const { url, cookies } = await startSignIn(context, { ...params, ...body }, exchange.request.headers);
      withCookies(exchange, cookies);
      return { url };
    },
  }),
  route({
    id: "finishSignIn",
    method: "GET",
    path: `${CALLBACK_BASE}/callback/{provider}`,
    summary: "Where a provider sends the browser back to",
    access: "open",
    rate: "signIn",
    params: z.object({ provider: z.enum(PROVIDERS) }),
    status: 302,
    answer: redirect,
    handle: (context, { params, exchange }) => finishSignIn(context, params.provider, exchange.request),
  }),
  route({
    id: "signOut",
    method: "POST",
    path: "/api/v1/sign-out",
    summary: "Ends the browser's session",
    access: "session",
    answer: done,
    handle: async (context, { exchange }) => withCookies(exchange, await signOut(context, exchange.request.headers)),
  }),
  route({
    id: "changePassword",
    method: "POST",
    path: "/api/v1/me/password",
    summary: "Changes the password, and ends the other sessions",
    access: "session",
    rate: "password",
    body: z.object({ currentPassword: password, newPassword: password }),
    answer: done,
    handle: async (context, { body, exchange }) =>
      withCookies(exchange, await changePassword(context, body, exchange.request.headers)),
  }),
  route({
    id: "resetPassword",
    method: "POST",
    path: "/api/v1/reset-password",
    summary: "Sets a password with the secret of the operator's link",
    access: "open",
    rate: "signIn",
    body: z.object({ token: secret, newPassword: password }),
    answer: done,
    problems: [403],
    handle: (context, { body }) => resetPassword(context, body).then(() => ({ ok: true }) as const),
  }),
];
