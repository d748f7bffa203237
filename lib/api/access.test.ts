import { describe, expect, test } from "vitest";
import { followOrigins } from "../registry/collections/follow-origins.ts";
import { PASSWORD, publishing, storedIn, userOf } from "../testing/accounts.ts";
import { RATES } from "./rate-limits.ts";
import { isWrite } from "./route.ts";
import { ROUTES } from "./routes/index.ts";

type Statuses = [anonymous: number, stranger: number, owner: number, operator: number];
type Case = [path: string, statuses: Statuses, body?: object | string];

const ANYONE: Statuses = [200, 200, 200, 200];
const ACCOUNT: Statuses = [401, 200, 200, 200];
const MANAGER: Statuses = [401, 403, 200, 200];
const OPERATOR: Statuses = [401, 403, 403, 200];
const everyone = (status: number): Statuses => [status, status, status, status];
const queued = (statuses: Statuses) => statuses.map((status) => (status === 200 ? 202 : status)) as Statuses;

/** A private registry answers these to strangers, since they lead in, carry their own proof, or tell nothing. */
const OPEN = [
  "signUp",
  "signIn",
  "startSignIn",
  "finishSignIn",
  "resetPassword",
  "receiveWebhook",
  "getHealth",
  "showFeed",
];
const PLUGIN = "/plugins/acme/p";
const reason = "A reason";
const REFS = "info/refs?service=git-upload-pack";
const TEAM = "/collections/team";
const ENTRY = `${TEAM}/entries/p`;
const NOTHING_TO_DO: Statuses = [401, 403, 409, 409];

/** In the order in which they are called. */
const table = (made: Record<string, string>): Record<string, Case> => ({
  getHealth: ["/healthz", ANYONE],
  getDescription: ["/openapi.json", ANYONE],
  searchPlugins: ["/plugins", ANYONE],
  getPlugin: [PLUGIN, ANYONE],
  getInstallSpec: [`${PLUGIN}/spec`, ANYONE],
  resolvePlugins: ["/resolve", ANYONE, { plugins: ["p"] }],
  auditReleases: ["/audit", ANYONE, { releases: [] }],
  getArchive: [made.archive ?? "", ANYONE],
  listMarketplaces: ["/marketplaces", ANYONE],
  getMarketplace: ["/marketplaces/acme", ANYONE],
  getBadge: ["/marketplaces/acme/badge.svg", ANYONE],
  showFeed: ["/feeds/acme.git", everyone(302)],
  advertiseFeed: [`/feeds/acme.git/${REFS}`, ANYONE],
  fetchFeed: ["/feeds/acme.git/git-upload-pack", ANYONE, "0000"],
  advertiseSignedInFeed: [`/feeds/signed-in/acme.git/${REFS}`, ACCOUNT],
  fetchSignedInFeed: ["/feeds/signed-in/acme.git/git-upload-pack", ACCOUNT, "0000"],
  advertiseRelease: [`/feeds/acme/p/1.0.0.git/${REFS}`, ANYONE],
  fetchRelease: ["/feeds/acme/p/1.0.0.git/git-upload-pack", ANYONE, "0000"],
  createCollection: ["/collections", [401, 200, 409, 409], { name: "another" }],
  getCollection: [TEAM, ANYONE],
  changeCollection: [TEAM, MANAGER, { waitHours: 1 }],
  addCurator: [`${TEAM}/curators`, MANAGER, { email: "boss@example.com" }],
  removeCurator: [`${TEAM}/curators/boss@example.com`, MANAGER],
  addEntries: [`${TEAM}/entries`, MANAGER, { plugins: ["acme/p"] }],
  pinEntry: [ENTRY, MANAGER, { pinned: true }],
  reviewUpdate: [`${ENTRY}/review`, NOTHING_TO_DO],
  approveUpdate: [`${ENTRY}/approve`, NOTHING_TO_DO, { version: "2.0.0" }],
  rejectUpdate: [`${ENTRY}/reject`, NOTHING_TO_DO, { version: "2.0.0" }],
  rollBackEntry: [`${ENTRY}/rollback`, NOTHING_TO_DO],
  removeEntry: [ENTRY, [401, 403, 200, 404]],
  removeCollection: [TEAM, [401, 403, 200, 404]],
  getDashboard: ["/marketplaces/acme/dashboard", MANAGER],
  getJob: ["/jobs/1", [401, 404, 200, 200]],
  listFailedJobs: ["/jobs", OPERATOR],
  addMarketplace: ["/marketplaces", [401, 409, 202, 202], { source: made.source }],
  syncMarketplace: ["/marketplaces/acme/sync", queued(MANAGER)],
  getProofWays: ["/marketplaces/acme/verify", ACCOUNT],
  verifyMarketplace: ["/marketplaces/acme/verify", queued(ACCOUNT)],
  acceptRepository: ["/marketplaces/acme/accept", [401, 403, 409, 409], { repository: "a/b" }],
  createWebhookSecret: ["/marketplaces/acme/webhook", MANAGER],
  receiveWebhook: ["/webhooks/github", everyone(401), {}],
  changeMarketplace: ["/marketplaces/acme", OPERATOR, { trust: "official" }],
  discoverMarketplaces: ["/discoveries", [401, 403, 403, 400], { org: "acme" }],
  deprecatePlugin: [`${PLUGIN}/deprecate`, MANAGER, { reason }],
  undeprecatePlugin: [`${PLUGIN}/deprecate`, OPERATOR],
  delistPlugin: [`${PLUGIN}/delist`, MANAGER, { reason }],
  undelistPlugin: [`${PLUGIN}/delist`, OPERATOR],
  yankRelease: [`${PLUGIN}/yank`, MANAGER, { version: "1.0.0", reason }],
  unyankRelease: [`${PLUGIN}/yank?version=1.0.0`, OPERATOR],
  revokeRelease: [`${PLUGIN}/revoke`, MANAGER, { version: "1.0.0", reason }],
  unrevokeRelease: [`${PLUGIN}/revoke?version=1.0.0`, OPERATOR],
  revokeDigest: ["/revocations", OPERATOR, { digest: made.digest, reason }],
  listRevokedDigests: ["/revocations", OPERATOR],
  unrevokeDigest: [`/revocations/${made.digest}`, OPERATOR],
  removeMarketplace: ["/marketplaces/acme", [401, 403, 200, 404]],
  readAuditLog: ["/audit-log", OPERATOR],
  listInvitations: ["/invitations", OPERATOR],
  invite: ["/invitations", OPERATOR, {}],
  withdrawInvitation: [`/invitations/${made.invitation}`, OPERATOR],
  listUsers: ["/users", OPERATOR],
  changeUser: [`/users/${made.user}`, OPERATOR, { role: "member" }],
  createResetLink: [`/users/${made.user}/reset-link`, OPERATOR],
  getIdentity: ["/me", ACCOUNT],
  listTokens: ["/tokens", ACCOUNT],
  deleteToken: ["/tokens/1", [401, 404, 200, 404]],
  createToken: ["/tokens", OPERATOR, { name: "ci", scopes: ["admin"] }],
  signUp: ["/sign-up", everyone(403), { name: "New", email: "new@example.com", password: PASSWORD }],
  signIn: ["/sign-in", everyone(401), { email: "owner@example.com", password: "not the password" }],
  startSignIn: ["/sign-in/github", everyone(404), {}],
  finishSignIn: ["/api/auth/callback/github?code=a&state=b", everyone(302)],
  resetPassword: ["/reset-password", everyone(403), { token: "guessed", newPassword: PASSWORD }],
  changePassword: ["/me/password", everyone(401), { currentPassword: "wrong", newPassword: PASSWORD }],
  signOut: ["/sign-out", ACCOUNT],
});

async function setUp(env = {}) {
  const registry = await publishing({ p: {} }, env);
  await registry.prove(registry.owner);
  const [stranger, operator] = [await userOf(registry, "stranger"), await userOf(registry, "boss", "operator")];
  await registry.owner.token();
  await registry.owner.call("POST", "/collections", { name: "team" });
  const { archive, digest } = (await registry.operator("GET", `${PLUGIN}/spec`)).body;
  const invitation = (await registry.operator("POST", "/invitations", {})).body.id;
  const cases = Object.entries(table({ archive, digest, invitation, source: registry.source, user: stranger.id })).map(
    ([id, [path, statuses, body]]) => ({
      route: ROUTES.find((route) => route.id === id) ?? expect.unreachable(id),
      path,
      statuses,
      body,
    }),
  );
  await registry.idle();
  return { registry, stranger, operator, cases };
}

test("the table has every route", () => {
  expect(Object.keys(table({})).toSorted()).toEqual(ROUTES.map(({ id }) => id).toSorted());
});

describe.each(["public", "private"])("on a %s registry", (mode) => {
  test("each route answers each caller as the table says, and a refusal stores nothing", async () => {
    const { registry, stranger, operator, cases } = await setUp({ PLUGPORT_PRIVATE: String(mode === "private") });
    const callers = [registry.anonymous, stranger.call, registry.owner.call, operator.call];
    for (const { route, path, statuses, body } of cases) {
      const got: number[] = [];
      for (const call of callers) {
        const before = await storedIn(registry);
        const { status, headers } = await call(route.method, path, body);
        got.push(status);
        await registry.idle();
        await followOrigins(registry.registry, new AbortController().signal);
        if (status >= 300) expect((await storedIn(registry)) === before, `${route.id} stored something`).toBe(true);
        if (status === 401)
          expect(headers.get("www-authenticate")).toBe(route.isForGit ? 'Basic realm="Plugport"' : "Bearer");
      }
      const isShut = mode === "private" && !OPEN.includes(route.id);
      expect(got, route.id).toEqual(isShut ? statuses.with(0, 401) : statuses);
    }
  });
});

test("no write is taken from another site's page, with an unknown token, or with a token that may only read", async () => {
  const { registry, operator, cases } = await setUp();
  const reader = registry.as(await operator.token());
  await reader("GET", "/me");
  const before = await storedIn(registry);
  const foreign: Record<string, string>[] = [
    { origin: "https://evil.example" },
    { origin: "null" },
    { origin: "http://127.0.0.1:1" },
    { "sec-fetch-site": "same-site" },
    { "sec-fetch-site": "cross-site" },
  ];
  for (const { route, path, body } of cases.filter((each) => isWrite(each.route))) {
    for (const headers of foreign)
      expect((await operator.call(route.method, path, body, headers)).body.code, route.id).toBe("cross-site");
    expect((await registry.as("wrong")(route.method, path, body)).status, route.id).toBe(401);
    if (route.access !== "open") expect((await reader(route.method, path, body)).status, route.id).toBe(403);
  }
  expect((await storedIn(registry)) === before).toBe(true);
});

test("writes are limited for each user, and guesses at a password for each address", async () => {
  const { registry, stranger } = await setUp();
  const deprecate = ({ call }: Pick<typeof stranger, "call">) => call("POST", `${PLUGIN}/deprecate`, { reason });
  for (let count = 0; count < RATES.write[0]; count++) await deprecate(stranger);
  const refusal = await deprecate(stranger);
  expect([refusal.status, Number(refusal.headers.get("retry-after")) > 0]).toEqual([429, true]);
  expect([(await deprecate(registry.owner)).status, (await stranger.call("GET", "/plugins")).status]).toEqual([
    200, 200,
  ]);

  const signIn = async (email: string, password: string) =>
    (await registry.anonymous("POST", "/sign-in", { email, password })).status;
  for (let count = 0; count < RATES.password[0]; count++) await signIn(" Owner@example.com", "a wrong guess");
  expect([await signIn("owner@example.com", PASSWORD), await signIn(stranger.email, PASSWORD)]).toEqual([429, 200]);
});
