import { expect, test } from "vitest";
import { registryWith } from "../../testing/registry.ts";
import { folderOf, MANIFEST, marketplaceOf, type Files } from "../../testing/repository.ts";

const needing = (...dependencies: unknown[]) => ({ [MANIFEST]: { name: "p", version: "1.0.0", dependencies } });

async function resolving(plugins: Record<string, Files>, libVersions: string[] = []) {
  const registry = await registryWith({ lib: {}, ...plugins });
  for (const version of libVersions) await registry.publish({ [`plugins/lib/${MANIFEST}`]: { name: "lib", version } });
  const resolve = async (...requests: string[]) => {
    const { body } = await registry.anonymous("POST", "/resolve", { plugins: requests });
    return body.specs?.map(({ id, version }: { id: string; version: string }) => `${id}@${version}`) ?? body;
  };
  return { ...registry, resolve };
}

test("dependencies come first, and once", async () => {
  const { resolve } = await resolving({ app: needing("ui", "lib"), ui: needing("lib") });
  expect(await resolve("app@acme", "ACME/UI")).toEqual(["acme/lib@1.0.0", "acme/ui@1.0.0", "acme/app@1.0.0"]);
});

test("a range takes the current release if it fits, else the highest that does", async () => {
  const { resolve } = await resolving(
    { one: needing("lib@^1.0.0"), any: needing("lib@*"), old: needing("lib@<1.5.0") },
    ["1.10.0", "1.2.0", "3.0.0", "2.0.0"],
  );
  expect((await resolve("any"))[0]).toBe("acme/lib@2.0.0");
  expect((await resolve("one"))[0]).toBe("acme/lib@1.10.0");
  expect((await resolve("any", "one", "old"))[0]).toBe("acme/lib@1.2.0");
  expect((await resolve("one", "lib@1.0.0"))[0]).toBe("acme/lib@1.0.0");
});

test("conflicts, missing plugins and circles are explained by their chain", async () => {
  const { resolve } = await resolving(
    { two: needing("lib@^2.0.0"), lost: needing("gone"), a: needing("b"), b: needing("a") },
    ["2.0.0"],
  );
  expect(await resolve("two", "lib@1.0.0")).toMatchObject({
    status: 409,
    detail: expect.stringContaining("acme/lib@1.0.0; acme/two → acme/lib@^2.0.0"),
  });
  expect(await resolve("lib@1.0.0", "lib@2.0.0")).toMatchObject({ code: "version-conflict" });
  expect(await resolve("lost")).toMatchObject({
    code: "dependency-missing",
    detail: expect.stringContaining("acme/lost → acme/gone"),
  });
  expect(await resolve("a")).toMatchObject({
    code: "dependency-cycle",
    detail: expect.stringContaining("acme/a → acme/b → acme/a"),
  });
});

test("a bare name that two marketplaces list is refused with both", async () => {
  const { resolve, add } = await resolving({});
  await add(folderOf(marketplaceOf({ lib: {} }, { name: "other" })));
  expect(await resolve("lib")).toMatchObject({
    code: "ambiguous-plugin",
    hint: expect.stringContaining("acme/lib, other/lib"),
  });
});

test("what a request says that it holds is limited", async () => {
  const { anonymous } = await resolving({});
  const holding = (id: string, more: object) => ({
    id,
    version: "1.0.0",
    pinned: true,
    dependency: false,
    dependencies: [],
    ...more,
  });
  const renamedFrom = Array.from({ length: 101 }, (_, n) => `acme/p${n}`);
  expect(
    (await anonymous("POST", "/resolve", { plugins: [], held: [holding("acme/p", { renamedFrom })] })).status,
  ).toBe(400);
});
