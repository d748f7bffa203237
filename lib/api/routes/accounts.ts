import * as z from "zod";
import { invite, listInvitations, withdrawInvitation } from "../../registry/accounts/invitations.ts";
import { createToken, deleteToken, listTokens } from "../../registry/accounts/tokens.ts";
import { changeUser, createResetLink, listUsers } from "../../registry/accounts/users.ts";
import * as shapes from "../account-shapes.ts";
import { route, type Route } from "../route.ts";

const byNumber = z.object({ id: z.coerce.number().int() });
const byUser = z.object({ id: z.string() });

export const ACCOUNT_ROUTES: Route[] = [
  route({
    id: "getIdentity",
    method: "GET",
    path: "/api/v1/me",
    summary: "Who the token or session stands for",
    access: "read",
    answer: shapes.identity,
    handle: ({ viewer: { name, role, scopes } }) =>
      Promise.resolve({ name, role: role === "operator" ? role : ("member" as const), scopes: [...scopes] }),
  }),
  route({
    id: "listTokens",
    method: "GET",
    path: "/api/v1/tokens",
    summary: "Your tokens",
    access: "session",
    answer: z.object({ tokens: z.array(shapes.token) }),
    handle: async (context) => ({ tokens: await listTokens(context) }),
  }),
  route({
    id: "createToken",
    method: "POST",
    path: "/api/v1/tokens",
    summary: "A new token, which is shown only now",
    access: "session",
    body: z.strictObject({
      name: z.string().trim().min(1).max(100),
      scopes: shapes.scopes.max(10).default([]),
      days: z.coerce.number().int().min(1).max(366).default(90),
    }),
    answer: shapes.token.extend({ token: z.string() }),
    handle: (context, { body }) => createToken(context, body),
  }),
  route({
    id: "deleteToken",
    method: "DELETE",
    path: "/api/v1/tokens/{id}",
    summary: "Withdraws one of your tokens",
    access: "session",
    params: byNumber,
    answer: shapes.token,
    problems: [404],
    handle: (context, { params }) => deleteToken(context, params.id),
  }),
  route({
    id: "listInvitations",
    method: "GET",
    path: "/api/v1/invitations",
    summary: "The invitations that are open",
    access: "admin",
    answer: z.object({ invitations: z.array(shapes.invitation) }),
    handle: async (context) => ({ invitations: await listInvitations(context) }),
  }),
  route({
    id: "invite",
    method: "POST",
    path: "/api/v1/invitations",
    summary: "A link that makes one account",
    access: "admin",
    body: z.strictObject({
      role: shapes.role.default("member"),
      note: z.string().trim().max(200).default("").describe("Whom it is for."),
    }),
    answer: shapes.invitation.extend(shapes.link),
    async handle(context, { body, exchange }) {
      const { path, ...invitation } = await invite(context, body);
      return { ...invitation, url: exchange.urlOf(path) };
    },
  }),
  route({
    id: "withdrawInvitation",
    method: "DELETE",
    path: "/api/v1/invitations/{id}",
    summary: "Withdraws an invitation",
    access: "admin",
    params: byNumber,
    answer: shapes.invitation,
    problems: [404],
    handle: (context, { params }) => withdrawInvitation(context, params.id),
  }),
  route({
    id: "listUsers",
    method: "GET",
    path: "/api/v1/users",
    summary: "The newest 200 users whose name or address holds the text",
    access: "admin",
    query: z.object({ q: z.string().max(200).optional() }),
    answer: z.object({ users: z.array(shapes.user) }),
    handle: async (context, { query }) => ({ users: await listUsers(context, query.q) }),
  }),
  route({
    id: "changeUser",
    method: "PATCH",
    path: "/api/v1/users/{id}",
    summary: "Changes a user's role, or suspends them",
    access: "admin",
    params: byUser,
    body: z.strictObject({ role: shapes.role.optional(), suspended: z.boolean().optional() }),
    answer: shapes.user,
    problems: [404],
    handle: (context, { params, body }) => changeUser(context, params.id, body),
  }),
  route({
    id: "createResetLink",
    method: "POST",
    path: "/api/v1/users/{id}/reset-link",
    summary: "A link that lets a user set a new password",
    access: "admin",
    params: byUser,
    answer: z.object(shapes.link),
    problems: [404],
    handle: async (context, { params, exchange }) => ({
      url: exchange.urlOf(await createResetLink(context, params.id)),
    }),
  }),
];
