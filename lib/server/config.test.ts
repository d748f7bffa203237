import { expect, test, vi } from "vitest";
import { clientAddress } from "./client-address.ts";
import { readConfig } from "./config.ts";

function settingsWith(env: Record<string, string>) {
  for (const [name, value] of Object.entries({ GITHUB_API_URL: "", ...env })) vi.stubEnv(`PLUGPORT_${name}`, value);
  return readConfig(process.cwd()).settings;
}

test.each([
  ["", "https://api.github.com"],
  ["https://git.corp.example/", "https://git.corp.example/api/v3"],
  ["https://git.corp.example/api/v3", "https://git.corp.example/api/v3"],
  ["https://acme.ghe.com", "https://api.acme.ghe.com"],
])("the API of the GitHub %j is at %s", (GITHUB_URL, apiUrl) => {
  expect(settingsWith({ GITHUB_URL }).github.apiUrl).toBe(apiUrl);
});

test.each<[Record<string, string>, RegExp]>([
  [{ PRIVATE: "ture" }, /PLUGPORT_PRIVATE holds "ture"/],
  [{ PRIVATE: "1", SIGN_UP: "open" }, /would keep nobody out/],
  [{ PRIVATE: "1", SIGN_UP: "github", GITHUB_CLIENT_ID: "a", GITHUB_CLIENT_SECRET: "b" }, /would keep nobody out/],
  [{ SIGN_UP: "oidc" }, /PLUGPORT_SIGN_UP holds "oidc"/],
  [{ GITHUB_CLIENT_SECRET: "b" }, /^PLUGPORT_GITHUB_CLIENT_ID is not set\.$/],
  [{ OIDC_CLIENT_ID: "a", OIDC_CLIENT_SECRET: "b" }, /PLUGPORT_OIDC_ISSUER is not set/],
  [{ QUOTA_MIB: "lots" }, /PLUGPORT_QUOTA_MIB holds/],
])("%j is refused at the start", (env, message) => {
  expect(() => settingsWith(env)).toThrow(message);
});

test("a client cannot choose the address that its requests are counted under", () => {
  expect(clientAddress("127.0.0.1", "9.9.9.9, 8.8.8.8", true)).toBe("8.8.8.8");
  expect(clientAddress("127.0.0.1", "8.8.8.8", false)).toBe("127.0.0.1");
  expect(clientAddress("::ffff:1.1.1.1", "8.8.8.8", true)).toBe("1.1.1.1");
  expect(clientAddress("2606:4700::1", null, false)).toBe(clientAddress("2606:4700::2", null, false));
});
