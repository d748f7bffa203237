import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { createServer } from "node:tls";
import { once } from "node:events";
import { expect, onTestFinished, test, vi } from "vitest";
import { parseSource } from "../format/source.ts";
import { homeWith } from "../testing/home.ts";
import { serveForge } from "../testing/loopback.ts";
import { serveNpm } from "../testing/npm.ts";
import { createRepository } from "../testing/repository.ts";
import { scratch } from "../testing/scratch.ts";
import { fetchSources } from "./fetch-sources.ts";
import { createFetcher } from "./fetcher.ts";

async function fetchAll(typed: string[], policy = null) {
  const fetcher = createFetcher({ cacheFolder: scratch(), signal: new AbortController().signal });
  const outcomes = [];
  for await (const delivery of fetchSources(
    typed.map((text) => ({ source: parseSource(text) })),
    { fetcher, policy },
  )) {
    if (delivery.state !== "fetched") outcomes.push(delivery.error.code);
    else
      outcomes.push(
        `${[...(await (await delivery.openTree()).list("")).keys()].join()}${delivery.credentialed ? " private" : ""}`,
      );
  }
  return outcomes;
}

/** Puts TLS in front of a loopback server, under the name secure.test. */
async function withTls(address: string, folder: string) {
  const [key, cert] = ["key", "cert"].map((name) => readFileSync(join(folder, name)));
  const server = createServer({ key, cert }, (socket) => {
    const inner = connect(Number(address.split(":")[1]), "127.0.0.1");
    socket
      .on("error", () => inner.destroy())
      .pipe(inner.on("error", () => socket.destroy()))
      .pipe(socket);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return `https://secure.test:${server.address().port}`;
}

test("with no policy, a user's own private hosts and logins are used", async () => {
  const [forge, npm] = [await serveForge(), await serveNpm({ token: "t0ken" })];
  await npm.publish("p", "1.0.0");
  homeWith({ ".npmrc": `registry=${npm.url}\n//${npm.address}/:_authToken=t0ken\n` });
  const url = forge.host("a/p", createRepository({ a: "" }).path, { login: "me:pw" });
  expect(await fetchAll([url.replace("//", "//me:pw@"), "npm:p"])).toEqual(["a private", "package.json private"]);
});

test("https passes the gate, and its certificate is still checked", async () => {
  const folder = scratch();
  const subject = "-subj /CN=secure.test -addext subjectAltName=DNS:secure.test";
  execFileSync("openssl", `req -x509 -newkey rsa:2048 -nodes -keyout key -out cert ${subject}`.split(" "), {
    cwd: folder,
    stdio: "ignore",
  });
  const [forge, npm] = [await serveForge(), await serveNpm()];
  const [gitUrl, npmUrl] = [await withTls(forge.address, folder), await withTls(npm.address, folder)];
  forge.host("a/p", createRepository({ a: "" }).path);
  await npm.publish("p", "1.0.0", {}, { tarball: `${npmUrl}/p/-/1.0.0.tgz` });
  const policy = { hosts: ["secure.test"], owners: [], lookup: async () => ["127.0.0.1"] };
  const sources = [`${gitUrl}/a/p`, `npm:p?registry=${npmUrl}`];

  expect(await fetchAll(sources, policy)).toEqual(["fetch-failed", "fetch-failed"]);
  vi.stubEnv("GIT_SSL_CAINFO", join(folder, "cert"));
  homeWith({ ".npmrc": `cafile=${join(folder, "cert")}\n` });
  expect(await fetchAll(sources, policy)).toEqual(["a", "package.json"]);
});
