import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { Ajv2020 } from "ajv/dist/2020.js";
import { expect, test } from "vitest";
import { registryWith } from "../testing/registry.ts";
import { executable, guardOf } from "../testing/repository.ts";
import { scratch } from "../testing/scratch.ts";
import { ROUTES } from "./routes/index.ts";

test("the OpenAPI description is the reviewed one, and real answers follow it", async () => {
  const { get, operator } = await registryWith({ p: { ...guardOf(["true"]), "skills/a/SKILL.md": "" } });
  const description = await get("/openapi.json");
  await expect(`${JSON.stringify(description, null, 2)}\n`).toMatchFileSnapshot("openapi.snapshot.json");

  const ajv = new Ajv2020({ strict: false, validateFormats: false });
  const answers = {
    searchPlugins: await operator("GET", "/plugins"),
    getPlugin: await operator("GET", "/plugins/acme/p"),
    getInstallSpec: await operator("GET", "/plugins/acme/p/spec"),
    resolvePlugins: await operator("POST", "/resolve", { plugins: ["p"] }),
    listMarketplaces: await operator("GET", "/marketplaces"),
    getMarketplace: await operator("GET", "/marketplaces/acme"),
    getJob: await operator("GET", "/jobs/1"),
    syncMarketplace: await operator("POST", "/marketplaces/acme/sync"),
    addMarketplace: await operator("POST", "/marketplaces", {}),
  };
  for (const [id, { status, headers, body }] of Object.entries(answers)) {
    const { path, method } = ROUTES.find((route) => route.id === id) ?? expect.unreachable();
    const { schema } =
      description.paths[path][method.toLowerCase()].responses[status].content[headers.get("content-type") ?? ""];
    expect(ajv.validate({ ...schema, components: description.components }, body), `${id}: ${ajv.errorsText()}`).toBe(
      true,
    );
  }
});

test("every answer can be revalidated, and a changed one gets a new ETag", async () => {
  const { anonymous, get, publish } = await registryWith({ p: {} });
  const changing = ["/plugins", "/plugins/acme/p", "/plugins/acme/p/spec", "/marketplaces/acme"];
  const fixed = ["/plugins/acme/p/spec?version=1.0.0", (await get("/plugins/acme/p/spec")).archive];
  const etags = new Map<string, string>();
  const revalidate = async (path: string) =>
    (await anonymous("GET", path, undefined, { "if-none-match": `"other", ${etags.get(path)}` })).status;
  for (const path of [...changing, ...fixed]) {
    const { headers } = await anonymous("GET", path);
    etags.set(path, headers.get("etag") ?? "");
    expect([headers.get("cache-control"), await revalidate(path)], path).toEqual(["no-cache", 304]);
  }
  await publish({ "plugins/p/a": "" });
  expect(await Promise.all([...changing, ...fixed].map(revalidate))).toEqual([200, 200, 200, 200, 304, 304]);
});

test("each refusal is a problem document with a code and a hint", async () => {
  const { operator } = await registryWith({ p: {} });
  const refusals: [number, string, string, string, unknown?][] = [
    [404, "plugin-not-found", "GET", "/plugins/acme/none"],
    [404, "plugin-not-found", "GET", "/plugins/acme/%E0%A4%A"],
    [404, "version-not-found", "GET", "/plugins/acme/p/spec?version=9.0.0"],
    [400, "version-not-exact", "GET", "/plugins/acme/p/spec?version=^1.0.0"],
    [400, "version-not-exact", "POST", "/resolve", { plugins: ["acme/p@latest"] }],
    [404, "archive-not-found", "GET", `/archives/${"0".repeat(64)}.tar.gz`],
    [404, "marketplace-not-found", "POST", "/marketplaces/none/sync"],
    [404, "route-not-found", "GET", "/nothing"],
    [405, "method-not-allowed", "PUT", "/marketplaces"],
    [400, "invalid-request", "GET", "/plugins?limit=0"],
    [400, "invalid-request", "POST", "/resolve", { plugins: "p" }],
    [400, "invalid-json", "POST", "/resolve", "{"],
    [400, "invalid-source", "POST", "/marketplaces", { source: "./here" }],
    [413, "limit-exceeded", "POST", "/resolve", " ".repeat(2 ** 20 + 1)],
  ];
  for (const [status, code, method, path, body] of refusals) {
    const answer = await operator(method, path, body);
    expect([answer.status, answer.headers.get("content-type")], path).toEqual([status, "application/problem+json"]);
    const words = expect.stringMatching(/\w/);
    expect(answer.body).toEqual({ type: "about:blank", title: words, status, detail: words, code, hint: words });
  }
});

test.each([100, 3_000_000])(
  "the system's tar unpacks an archive of %i bytes with no enclosing folder",
  async (size) => {
    const [data, long] = [randomBytes(size), `${"é".repeat(80)}/${"x".repeat(120)}`];
    const { get, anonymous } = await registryWith({ p: { "run.sh": executable("true"), [long]: data, empty: "" } });
    const folder = scratch();
    execFileSync("tar", ["-xzf", "-", "-C", folder], {
      input: (await anonymous("GET", (await get("/plugins/acme/p/spec")).archive)).bytes,
    });
    expect(readFileSync(join(folder, long)).equals(data)).toBe(true);
    expect(["run.sh", "empty"].map((name) => statSync(join(folder, name)).mode & 0o100)).toEqual([0o100, 0]);
  },
);
