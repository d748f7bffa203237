import { spawnSync } from "node:child_process";
import { expect, test, vi } from "vitest";
import { folderOf } from "../testing/repository.ts";
import { scratch } from "../testing/scratch.ts";
import { announceLocalRegistry } from "./local-registry.ts";
import { chooseRegistry } from "./registry-address.ts";

const LOCAL = { url: "http://127.0.0.1:5000", token: "local" };
const TEAM = "https://team.example.invalid";

test("the user's own registry and its token are found, and the token goes nowhere else", () => {
  const home = scratch();
  announceLocalRegistry(home, LOCAL);
  expect(chooseRegistry(home, {})).toEqual(LOCAL);
  expect(chooseRegistry(home, { registry: " http://localhost:5000/ " })).toEqual(LOCAL);
  expect(chooseRegistry(home, { registry: "http://127.0.0.1:5001" }).token).toBeNull();
  vi.stubEnv("PLUGPORT_REGISTRY", TEAM);
  expect(chooseRegistry(home, {})).toEqual({ url: TEAM, token: null });
});

test("PLUGPORT_TOKEN does not follow a pasted --registry", () => {
  vi.stubEnv("PLUGPORT_REGISTRY", TEAM);
  vi.stubEnv("PLUGPORT_TOKEN", "team");
  expect(chooseRegistry(scratch(), { registry: `${TEAM}/` }).token).toBe("team");
  expect(chooseRegistry(scratch(), { registry: "https://other.example.invalid" }).token).toBeNull();
});

test("a dead server's token is not sent to whoever has its port now", () => {
  const home = folderOf({ [`servers/${spawnSync("true").pid}.json`]: LOCAL });
  expect(chooseRegistry(home, { registry: LOCAL.url }).token).toBeNull();
});

test.each(["https://me:s3cret@example.invalid", "https://example.invalid/?token=s3cret", "localhost:4680"])(
  "%s is refused without repeating a secret",
  (registry) => {
    expect(() => chooseRegistry(scratch(), { registry })).toThrow(
      expect.objectContaining({ code: "invalid-registry", message: expect.not.stringContaining("s3cret") }),
    );
  },
);
