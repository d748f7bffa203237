import { randomUUID } from "node:crypto";
import { createReadStream, createWriteStream, existsSync } from "node:fs";
import { mkdir, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import ssri from "ssri";
import { attempt } from "../../format/attempt.ts";
import { sha256 } from "../../format/digest.ts";
import { errorCode, isPlugportError, PlugportError } from "../../format/errors.ts";
import type { JsonNode } from "../../format/json/json-node.ts";
import { parseJson } from "../../format/json/parse-json.ts";
import { LIMITS } from "../../format/limits.ts";
import type { NpmSource } from "../../format/source.ts";
import { quote } from "../../format/text.ts";
import { unpackPackage } from "../../format/tree/archive.ts";
import { locate, type Tree } from "../../format/tree/tree.ts";
import { exactVersion } from "../../format/version.ts";
import type { SourcePolicy } from "../policy/source-policy.ts";
import { mayPass, OUTAGE_HINT, RemoteError } from "../retry.ts";
import { overRoutes } from "../routes.ts";
import type { FetchContext, Fetched, Upstream } from "../upstream.ts";
import { download } from "./download.ts";
import { planRoutes, type NpmRoute } from "./plan-routes.ts";

export interface NpmUpstream extends Upstream {
  versions(): Promise<string[]>;
}

const SHORT_FORM = "application/vnd.npm.install-v1+json; q=1.0, application/json; q=0.8";

export function openNpmUpstream(source: NpmSource, policy: SourcePolicy | null, context: FetchContext): NpmUpstream {
  const shown = `npm:${source.name}`;
  const listings = new Map<NpmRoute, Promise<JsonNode>>();
  let routes: ReturnType<typeof overRoutes<NpmRoute>> | undefined;

  async function reach<T>(action: (route: NpmRoute) => Promise<T>): Promise<T> {
    routes ??= overRoutes(...planRoutes(source, policy, context.skipsLocalNpmrc));
    return routes(action).catch((error: unknown) => {
      // The address came from this machine's configuration, and reports are public.
      if (isPlugportError(error) && error.code === "source-forbidden" && source.registry === null) {
        const hint =
          "Ask the operator to name the package in PLUGPORT_PRIVATE_OWNERS, or its host in PLUGPORT_ALLOW_HOSTS.";
        throw new PlugportError(error.code, `${shown} leads to an address that an entry may not reach.`, hint);
      }
      if (!(error instanceof RemoteError)) throw error;
      const privately = policy ? "the operator names it in PLUGPORT_PRIVATE_OWNERS" : "npm's configuration has a token";
      const hint = mayPass(error)
        ? OUTAGE_HINT
        : `Check the package's name. A private one is fetched only if ${privately}.`;
      throw new PlugportError("fetch-failed", `${shown} could not be fetched: ${error.message}.`, hint);
    });
  }

  function listVersions(route: NpmRoute): Promise<JsonNode> {
    const listing =
      listings.get(route) ??
      download(route, context, {
        url: route.registry + source.name.replace("/", "%2f"),
        accept: SHORT_FORM,
        limit: "packageListBytes",
        subject: shown,
        take: buffer,
      }).then(async (bytes) => {
        const parsed = await attempt(() => parseJson(bytes, shown));
        // What a server said is not repeated: it may be one that only this machine can reach.
        if (isPlugportError(parsed)) throw new RemoteError("its registry's answer cannot be read", "other");
        return parsed;
      });
    listings.set(route, listing);
    return listing;
  }

  async function fetchVersion(route: NpmRoute, version: string): Promise<Fetched> {
    const subject = `${shown}@${version}`;
    const file = join(context.cacheFolder, `${sha256(JSON.stringify([route.registry, route.audience, subject]))}.tgz`);
    if (!existsSync(file)) {
      const dist = (await listVersions(route)).get("versions").get(version).get("dist");
      if (!dist.exists)
        throw new PlugportError("ref-missing", `${shown} has no version ${version}.`, "Name a published version.");
      await mkdir(context.cacheFolder, { recursive: true, mode: 0o700 });
      await saveTarball(route, context, { dist, subject, file });
    }
    return {
      credentialed: route.authorization !== null,
      async openTree() {
        try {
          const tree = await unpackPackage(createReadStream(file));
          await checkVersion(tree, subject, version);
          return { ...tree, close() {} };
        } catch (error) {
          await rm(file, { force: true });
          throw error;
        }
      },
    };
  }

  return {
    async resolve(ref) {
      if (ref !== null) return { id: ref, follows: false, credentialed: null };
      return reach(async (route) => {
        const id = exactVersion((await listVersions(route)).get("dist-tags").get("latest").text ?? "");
        if (id) return { id, follows: true, credentialed: route.authorization !== null };
        throw new PlugportError("ref-missing", `${shown} has no latest version.`, "Name a published version.");
      });
    },
    async fetch(wants) {
      const outcomes = new Map<string, Fetched | PlugportError>();
      for (const id of new Set(wants.map((want) => want.id)))
        outcomes.set(id, await attempt(() => reach((route) => fetchVersion(route, id))));
      return outcomes;
    },
    versions: () =>
      reach(async (route) =>
        (await listVersions(route))
          .get("versions")
          .entries()
          .flatMap(([key]) => exactVersion(key) ?? []),
      ),
  };
}

/** Only what matches the registry's checksum ever gets the cache file's name. */
async function saveTarball(
  route: NpmRoute,
  context: FetchContext,
  { dist, subject, file }: { dist: JsonNode; subject: string; file: string },
): Promise<void> {
  const shasum = dist.get("shasum").text;
  const declared = dist.get("integrity").text ?? (shasum && `sha1-${Buffer.from(shasum, "hex").toString("base64")}`);
  const url = URL.parse(dist.get("tarball").text ?? "");
  if (!url || !/^https?:$/.test(url.protocol)) throw new RemoteError("its registry names no tarball", "other");
  const integrity = declared?.split(/\s+/).filter((each) => /^sha(1|256|384|512)-[\w+/=]+$/.test(each));
  if (!integrity?.length) throw mismatch(`The registry gives no checksum for ${subject}, so it cannot be checked.`);

  const arriving = `${file}.${randomUUID()}`;
  try {
    await download(route, context, {
      url: url.href,
      accept: "*/*",
      limit: "pluginBytes",
      subject,
      take: (chunks) => pipeline(chunks, createWriteStream(arriving)),
    });
    await ssri.checkStream(createReadStream(arriving), integrity.join(" "));
    await rename(arriving, file);
  } catch (error) {
    if (errorCode(error) !== "EINTEGRITY") throw error;
    throw mismatch(`What arrived for ${subject} does not match the registry's checksum.`);
  } finally {
    await rm(arriving, { force: true });
  }
}

async function checkVersion(tree: Tree, subject: string, version: string): Promise<void> {
  const found = await locate(tree, "package.json");
  if (found.kind !== "file" || found.size > LIMITS.manifestBytes) return;
  const own = parseJson(await tree.read(found.path), "package.json").get("version").text;
  // npm drops a version's build part when it publishes.
  if (own !== null && exactVersion(own)?.split("+")[0] !== version.split("+")[0])
    throw mismatch(`What arrived for ${subject} says that it is version ${quote(own)}.`);
}

function mismatch(message: string): PlugportError {
  return new PlugportError("integrity-mismatch", message, "Publish the package again under a new version.");
}
