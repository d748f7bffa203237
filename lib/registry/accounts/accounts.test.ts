import { generateKeyPairSync } from "node:crypto";
import { sql } from "drizzle-orm";
import { expect, test, vi } from "vitest";
import { invitations, tokens } from "../../../db/account-schema.ts";
import {
  actionsOf,
  browserOf,
  cookiesOf,
  PASSWORD,
  publishing,
  secretOf,
  serveOidc,
  storedIn,
  throughProvider,
  userOf,
} from "../../testing/accounts.ts";
import { serveGitHub, serveOnLoopback } from "../../testing/loopback.ts";
import { startRegistry, type TestRegistry } from "../../testing/registry.ts";
import { inviteFirstOperator } from "./invitations.ts";

const join = ({ anonymous }: TestRegistry, name: string, more: object = {}) =>
  anonymous("POST", "/sign-up", { name, email: `${name}@example.com`, password: PASSWORD, ...more });
const invitationOf = async ({ operator }: TestRegistry, role = "member") =>
  secretOf((await operator("POST", "/invitations", { role })).body.url);
const PAST = "2000-01-01T00:00:00.000Z";

test("only the newest first-start link makes the operator, once", async () => {
  const registry = await startRegistry();
  const link = async () => (await inviteFirstOperator(registry.registry))?.split("#")[1];
  const [older, invitation] = [await link(), await link()];
  expect((await join(registry, "a", { invitation: older })).body.code).toBe("invitation-invalid");
  const joined = await join(registry, "a", { invitation });
  expect(joined.headers.get("set-cookie")).toMatch(/HttpOnly; SameSite=Lax/);
  expect((await browserOf(registry, cookiesOf(joined)).call("GET", "/me")).body).toMatchObject({
    name: "a@example.com",
    role: "operator",
  });
  expect([(await join(registry, "b", { invitation })).status, await link()]).toEqual([403, undefined]);
});

test("of several who use one invitation at once, one gets in, and a failed try does not use it up", async () => {
  const registry = await startRegistry();
  await userOf(registry, "taken");
  const invitation = await invitationOf(registry);
  expect((await join(registry, "a", { invitation, password: "short" })).body.code).toBe("invalid-password");
  expect((await join(registry, "Taken", { invitation })).body.code).toBe("email-taken");
  const tries = await Promise.all(["a", "b", "c"].map((name) => join(registry, name, { invitation })));
  expect(tries.map(({ status }) => status).toSorted((a, b) => a - b)).toEqual([200, 403, 403]);
  expect(await actionsOf(registry, "user.create")).toHaveLength(2);
});

test("an invitation expires, and nobody can choose their own role", async () => {
  const registry = await startRegistry({ env: { PLUGPORT_SIGN_UP: " Open " } });
  const invitation = await invitationOf(registry, "operator");
  await registry.registry.db.write(
    async (transaction) => await transaction.update(invitations).set({ expiresAt: PAST }),
  );
  expect((await join(registry, "a", { invitation })).body.code).toBe("invitation-invalid");
  const joined = await join(registry, "a", { role: "operator" });
  expect((await browserOf(registry, cookiesOf(joined)).call("GET", "/me")).body.role).toBe("member");
});

test("no password, token or link is stored or logged as it was given", async () => {
  const logged = vi.spyOn(console, "error");
  const registry = await startRegistry();
  const user = await userOf(registry, "a");
  const reset = secretOf((await registry.operator("POST", `/users/${user.id}/reset-link`)).body.url);
  const secrets = [PASSWORD, await user.token(), await invitationOf(registry), reset, registry.token];
  await registry.anonymous("POST", "/sign-in", { email: "nobody@example.com", password: PASSWORD });
  const kept =
    (await storedIn(registry)) + JSON.stringify([(await user.call("GET", "/tokens")).body, logged.mock.calls]);
  expect(secrets.filter((secret) => kept.includes(secret))).toEqual([]);
});

test("a token does what its scopes say, until it expires or is deleted", async () => {
  const { as, owner, registry } = await publishing();
  const [publisher, withdrawer] = [as(await owner.token("publish")), as(await owner.token("withdraw"))];
  const tries = (call: typeof publisher) =>
    Promise.all(
      [
        call("POST", "/marketplaces/acme/sync"),
        call("POST", "/plugins/acme/p/deprecate", { reason: "Old" }),
        call("POST", "/tokens", { name: "more" }),
      ].map(async (answer) => (await answer).status),
    );
  expect([await tries(publisher), await tries(withdrawer)]).toEqual([
    [202, 403, 403],
    [403, 200, 403],
  ]);
  await owner.call("DELETE", "/tokens/1");
  expect([(await publisher("GET", "/me")).status, (await owner.call("GET", "/tokens")).body.tokens]).toMatchObject([
    401,
    [{ id: 2, lastUsedAt: expect.any(String) }],
  ]);
  await registry.db.write(async (transaction) => await transaction.update(tokens).set({ expiresAt: PAST }));
  expect((await withdrawer("GET", "/me")).body.detail).toBe("That token expired on 2000-01-01.");
});

test("a demoted operator's token and invitations lose their power", async () => {
  const registry = await startRegistry();
  const boss = await userOf(registry, "boss", "operator");
  const admin = registry.as(await boss.token("admin"));
  const invitation = secretOf((await admin("POST", "/invitations", { role: "operator" })).body.url);
  expect((await boss.call("PATCH", `/users/${boss.id}`, { role: "member" })).status).toBe(403);
  await registry.operator("PATCH", `/users/${boss.id}`, { role: "member" });
  expect([(await admin("GET", "/users")).status, (await join(registry, "back", { invitation })).status]).toEqual([
    403, 403,
  ]);
});

test("suspending a user ends their sessions, tokens, sign-ins and proofs", async () => {
  const registry = await publishing();
  const { owner, operator, anonymous, get } = registry;
  await registry.prove(owner);
  const token = registry.as(await owner.token());
  await operator("PATCH", `/users/${owner.id}`, { suspended: true });
  const signIn = () => anonymous("POST", "/sign-in", { email: owner.email, password: PASSWORD });
  expect(
    [await owner.call("GET", "/me"), await token("GET", "/me"), await signIn()].map(({ body }) => body.code),
  ).toEqual(["unauthorized", "unauthorized", "suspended"]);
  expect((await get("/marketplaces/acme")).trust).toBe("community");
  await operator("PATCH", `/users/${owner.id}`, { suspended: false });
  expect((await signIn()).status).toBe(200);
});

test("a new password ends the other sessions, and a reset link works once", async () => {
  const registry = await startRegistry();
  const { call, email, id, token: makeToken } = await userOf(registry, "a");
  const byToken = registry.as(await makeToken());
  const changed = await call("POST", "/me/password", { currentPassword: PASSWORD, newPassword: "the second password" });
  const renewed = browserOf(registry, cookiesOf(changed)).call;
  expect([(await call("GET", "/me")).status, (await renewed("GET", "/me")).status]).toEqual([401, 200]);
  const token = secretOf((await registry.operator("POST", `/users/${id}/reset-link`)).body.url);
  const reset = async (newPassword: string) =>
    (await registry.anonymous("POST", "/reset-password", { token, newPassword })).status;
  expect([await reset("short"), await reset("the third password"), await reset("the fourth password")]).toEqual([
    400, 200, 403,
  ]);
  expect([(await renewed("GET", "/me")).status, (await byToken("GET", "/me")).status]).toEqual([401, 401]);
  expect((await registry.anonymous("POST", "/sign-in", { email, password: "the third password" })).status).toBe(200);
  expect(await actionsOf(registry, "user.password")).toHaveLength(2);
});

test("a change whose audit entry cannot be written does not happen", async () => {
  vi.spyOn(console, "error").mockImplementation(() => {});
  const registry = await publishing();
  const invitation = await invitationOf(registry);
  await registry.idle();
  await registry.registry.db.write(async (transaction) =>
    transaction.run(sql`create trigger broken before insert on audit_log begin select raise(abort, 'full'); end`),
  );
  const before = await storedIn(registry);
  const answers = [
    await join(registry, "a", { invitation }),
    await registry.owner.call("POST", "/plugins/acme/p/revoke", { version: "1.0.0", reason: "Bad" }),
    await registry.owner.call("POST", "/tokens", { name: "ci" }),
    await registry.operator("PATCH", "/marketplaces/acme", { trust: "official" }),
    await registry.operator("DELETE", "/marketplaces/acme"),
  ];
  expect([answers.filter(({ status }) => status < 400), (await storedIn(registry)) === before]).toEqual([[], true]);
});

test("GitHub signs in the invited, and its token is kept encrypted", async () => {
  const github = await serveGitHub();
  const registry = await startRegistry({ env: github.environment });
  github.state.visitor = "dev";
  expect((await throughProvider(registry, "github")).location).toContain(
    "/sign-in?next=%2Fdashboard&error=invitation-needed",
  );
  const first = await throughProvider(registry, "github", {
    invitation: await invitationOf(registry, "operator"),
    next: "/publish",
  });
  const again = await throughProvider(registry, "github");
  expect([first.location, (await again.call("GET", "/me")).body]).toMatchObject([
    "/publish",
    { name: "dev@github.example", role: "operator" },
  ]);
  expect(await storedIn(registry)).not.toContain("gho_");
  expect((await registry.anonymous("POST", "/sign-in/github", { next: "//evil.example" })).status).toBe(400);
});

test("OIDC can be open while passwords are not, and never leads into an account that only has the same address", async () => {
  vi.spyOn(console, "error").mockImplementation(() => {});
  const { state, environment } = await serveOidc();
  const registry = await startRegistry({ env: { ...environment, PLUGPORT_SIGN_UP: "oidc", PLUGPORT_PRIVATE: "Yes" } });
  state.visitor = "staff";
  expect((await (await throughProvider(registry, "oidc")).call("GET", "/plugins")).status).toBe(200);
  expect((await join(registry, "a")).body.code).toBe("invitation-needed");

  const earlier = await userOf(registry, "b");
  state.visitor = "b";
  expect((await throughProvider(registry, "oidc")).location).toContain("error=account_not_linked");
  await throughProvider(registry, "oidc", {}, earlier.cookie);
  expect((await (await throughProvider(registry, "oidc")).call("GET", "/me")).body.name).toBe(earlier.email);
  expect(await actionsOf(registry, "user.connect")).toEqual(["b@example.com user.connect"]);

  state.key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey;
  expect((await (await throughProvider(registry, "oidc")).call("GET", "/me")).status).toBe(401);
});

test("an OpenID provider that never answers holds up nothing but its own sign-in", async () => {
  const { url } = await serveOnLoopback(() => {});
  const registry = await startRegistry({ env: { ...(await serveOidc()).environment, PLUGPORT_OIDC_ISSUER: url } });
  const waiting = registry.anonymous("POST", "/sign-in/oidc", {});
  expect((await (await userOf(registry, "a")).call("GET", "/me")).status).toBe(200);
  expect((await waiting).body.code).toBe("provider-unreachable");
});
