import { hash } from "node:crypto";
import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { pack } from "tar-stream";
import { serveOnLoopback } from "./loopback.ts";

export async function tarballOf(entries: [header: string | object, content?: unknown][]) {
  const tar = pack();
  for (const [header, content] of entries) {
    const text = typeof content === "string" ? content : (JSON.stringify(content) ?? "");
    tar.entry(typeof header === "string" ? { name: header } : { name: "", ...header }, text);
  }
  tar.finalize();
  return gzipSync(await buffer(tar));
}

/** An npm registry. With a token in `access`, it answers 404 to anyone else, as npm's own does. */
export async function serveNpm(access: { token?: string; failures?: number } = {}) {
  const packages = new Map<
    string,
    { name: string; "dist-tags": { latest: string }; versions: Record<string, object> }
  >();
  const tarballs = new Map<string, Buffer>();
  const requests: string[] = [];
  const { url } = await serveOnLoopback(({ url: path = "", headers: { authorization } }, response) => {
    const name = decodeURIComponent(path.slice(1));
    requests.push(`${name}${authorization ? " token" : ""}`);
    const answer = tarballs.get(name) ?? (packages.has(name) && JSON.stringify(packages.get(name)));
    if (access.failures && access.failures--) response.writeHead(503).end();
    else if (!answer || (access.token && authorization !== `Bearer ${access.token}`)) response.writeHead(404).end();
    else response.end(answer);
  });

  function publishTarball(name: string, version: string, tarball: Buffer, dist: object = {}, manifest: unknown = {}) {
    const path = `${name}/-/${version}.tgz`;
    const own = { tarball: `${url}/${path}`, integrity: `sha512-${hash("sha512", tarball, "base64")}`, ...dist };
    tarballs.set(path, tarball);
    const versions = { ...packages.get(name)?.versions, [version]: { ...manifest, name, version, dist: own } };
    packages.set(name, { name, "dist-tags": { latest: version }, versions });
  }

  async function publish(name: string, version: string, files: Record<string, unknown> = {}, dist: object = {}) {
    const all = Object.entries({ "package.json": { name, version }, ...files });
    publishTarball(
      name,
      version,
      await tarballOf(all.map(([path, content]) => [`package/${path}`, content])),
      dist,
      files["package.json"],
    );
  }

  return { url, address: new URL(url).host, requests, access, publish, publishTarball };
}
