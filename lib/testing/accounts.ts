import { createHash, generateKeyPairSync, randomUUID, sign } from "node:crypto";
import { text } from "node:stream/consumers";
import { sql } from "drizzle-orm";
import { expect } from "vitest";
import { flushInstalls } from "../registry/content/count-installs.ts";
import { serveForge, serveOnLoopback } from "./loopback.ts";
import { startRegistry, type TestRegistry } from "./registry.ts";
import { createRepository, marketplaceOf, type Files } from "./repository.ts";

export const PASSWORD = "a long enough password";

export const cookiesOf = ({ headers }: { headers: Headers }) =>
  headers
    .getSetCookie()
    .map((cookie) => cookie.split(";")[0])
    .join("; ");

export const secretOf = (link: string) => new URL(link).hash.slice(1);

/** A browser with these cookies, on the registry's own pages. */
export function browserOf(registry: TestRegistry, cookie: string) {
  const call = registry.as(undefined, { cookie, origin: registry.url });
  return {
    call,
    cookie,
    run: (path: string, body?: object) => registry.run(path, body, call),
    token: async (...scopes: string[]): Promise<string> =>
      (await call("POST", "/tokens", { name: "test", scopes })).body.token,
  };
}

/** An invited user, signed in. */
export async function userOf(registry: TestRegistry, name: string, role = "member") {
  const invitation = secretOf((await registry.operator("POST", "/invitations", { role })).body.url);
  const email = `${name}@example.com`;
  const joined = await registry.anonymous("POST", "/sign-up", { name, email, password: PASSWORD, invitation });
  expect(joined.body).toEqual({ ok: true });
  const [{ id }] = (await registry.operator("GET", `/users?q=${email}`)).body.users;
  return { ...browserOf(registry, cookiesOf(joined)), id, email };
}

/** Follows the redirects of a sign-in as a browser would. */
export async function throughProvider(registry: TestRegistry, provider: string, body: object = {}, cookie = "") {
  const started = await registry.as(undefined, { cookie })("POST", `/sign-in/${provider}`, body);
  const back = (await fetch(started.body.url, { redirect: "manual" })).headers.get("location") ?? "";
  const finished = await fetch(back, { redirect: "manual", headers: { cookie: `${cookie}; ${cookiesOf(started)}` } });
  return { ...browserOf(registry, cookie || cookiesOf(finished)), location: finished.headers.get("location") };
}

/** A registry on which the member `owner` has submitted `acme`, from a forge that publishers may use. */
export async function publishing(plugins: Record<string, Files> = { p: {} }, env = {}) {
  const forge = await serveForge();
  const registry = await startRegistry({ env: { PLUGPORT_PUBLISH_HOSTS: forge.address, ...env } });
  const repository = createRepository(marketplaceOf(plugins));
  const source = forge.host("acme/plugins", repository.path);
  const owner = await userOf(registry, "owner");
  expect(await owner.run("/marketplaces", { source })).toMatchObject({ error: null });
  const prove = async ({ call, run }: ReturnType<typeof browserOf>) => {
    const { file, code } = (await call("GET", "/marketplaces/acme/verify")).body;
    repository.commit({ [file]: code });
    return run("/marketplaces/acme/verify");
  };
  return { ...registry, forge, repository, source, owner, prove };
}

/** Every row of every table. */
export async function storedIn({ registry: { db } }: Pick<TestRegistry, "registry">) {
  await flushInstalls(db);
  await db.note(async () => {});
  const tables = db.read.all<{ name: string }>(sql`select name from sqlite_master where type = 'table'`);
  return JSON.stringify(tables.map(({ name }) => [name, db.read.all(sql`select * from ${sql.identifier(name)}`)]));
}

export const actionsOf = async ({ operator }: Pick<TestRegistry, "operator">, q = "") =>
  (await operator("GET", `/audit-log?q=${q}`)).body.entries
    .map(({ actor, action }) => `${actor} ${action}`)
    .toReversed();

/** An OpenID provider that signs in whoever `visitor` is. */
export async function serveOidc() {
  const { publicKey, privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const state = { visitor: "", key: privateKey };
  const grants = new Map<string, URLSearchParams>();
  const encoded = (value: object) => Buffer.from(JSON.stringify(value)).toString("base64url");
  const { url } = await serveOnLoopback((request, response) => {
    const { pathname, searchParams } = new URL(request.url ?? "", url);
    const json = (body: object) =>
      response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(body));
    if (pathname === "/keys") return json({ keys: [{ ...publicKey.export({ format: "jwk" }), kid: "1" }] });
    if (pathname === "/authorize") {
      const code = randomUUID();
      grants.set(code, searchParams);
      const location = `${searchParams.get("redirect_uri")}?code=${code}&state=${searchParams.get("state")}`;
      return response.writeHead(302, { location }).end();
    }
    if (pathname !== "/token")
      return json({
        issuer: url,
        authorization_endpoint: `${url}/authorize`,
        token_endpoint: `${url}/token`,
        jwks_uri: `${url}/keys`,
        id_token_signing_alg_values_supported: ["RS256"],
      });
    void text(request).then((body) => {
      const form = new URLSearchParams(body);
      const grant = grants.get(form.get("code") ?? "");
      const challenge = createHash("sha256")
        .update(form.get("code_verifier") ?? "")
        .digest("base64url");
      if (grant?.get("code_challenge") !== challenge) return response.writeHead(400).end();
      const [iat, sub] = [Math.floor(Date.now() / 1000), state.visitor];
      const claims = {
        iss: url,
        aud: "oidc-client",
        sub,
        name: sub,
        email: `${sub}@example.com`,
        email_verified: true,
      };
      const signed = `${encoded({ alg: "RS256", kid: "1" })}.${encoded({ ...claims, nonce: grant.get("nonce"), iat, exp: iat + 60 })}`;
      return json({
        access_token: "at",
        id_token: `${signed}.${sign("sha256", Buffer.from(signed), state.key).toString("base64url")}`,
      });
    });
  });
  const environment = {
    PLUGPORT_OIDC_ISSUER: url,
    PLUGPORT_OIDC_CLIENT_ID: "oidc-client",
    PLUGPORT_OIDC_CLIENT_SECRET: "oidc-secret",
  };
  return { state, environment };
}
