// A GitHub Enterprise server in small: git, OAuth, and the REST API with its documented paging, errors and limits.
import { createHash, randomUUID } from "node:crypto";
import type { IncomingMessage, RequestListener } from "node:http";
import { text } from "node:stream/consumers";
import { createForge } from "./forge.ts";

interface Repository {
  id: number;
  ownerId: number;
  /** A local repository, for git. */
  path?: string;
  /** Sizes by path, for search and the contents API. */
  files: Record<string, number>;
  pushers: string[];
  stars: number;
  archived?: boolean;
  fork?: boolean;
  private?: boolean;
}

type Answer = [status: number, body: unknown, headers?: Record<string, string>];

const SERVER_TOKEN = "ghp_server";
const NOT_FOUND: Answer = [404, { message: "Not Found" }];

export function createGitHub() {
  const forge = createForge();
  const repositories = new Map<string, Repository>();
  const formerNames = new Map<string, number>();
  const owners: string[] = [];
  const codes = new Map<string, { login: string; challenge: string | null }>();
  const tokens = new Map([[SERVER_TOKEN, "registry"]]);
  /** Each as "status path". */
  const calls: string[] = [];
  const state = {
    /** Who is signed in to it, in the browser. */
    visitor: "",
    limits: { core: 5000, code_search: 10 },
    windowSeconds: { core: 3600, code_search: 60 },
    /** Given to the next API calls, in place of their answers. */
    faults: [] as Answer[],
  };
  const used = { core: { count: 0, reset: 0 }, code_search: { count: 0, reset: 0 } };
  const idOf = (owner: string) => (owners.includes(owner) ? owners.indexOf(owner) : owners.push(owner) - 1) + 100;
  let lastId = 1000;

  function create(name: string, fields: Partial<Repository> = {}) {
    const repository = {
      id: ++lastId,
      ownerId: idOf(name.split("/")[0] ?? ""),
      files: {},
      pushers: [],
      stars: 0,
      ...fields,
    };
    repositories.set(name, repository);
    formerNames.delete(name);
    if (repository.path) forge.hosted.set(name, { repository: repository.path, access: {} });
    return repository;
  }

  /** Another owner in `to` makes it a transfer, unless `ownerId` says that the owner was renamed. */
  function move(from: string, to: string, ownerId = idOf(to.split("/")[0] ?? "")) {
    const repository = repositories.get(from);
    repositories.delete(from);
    const { id } = create(to, { ...repository, ownerId });
    formerNames.set(from, id);
    forge.hosted.set(from, { repository: "", access: { redirect: `/${to}.git` } });
  }

  const describe = (name: string, { id, ownerId, stars, pushers, ...flags }: Repository, login?: string) => ({
    id,
    full_name: name,
    owner: { id: ownerId },
    private: flags.private ?? false,
    fork: flags.fork ?? false,
    archived: flags.archived ?? false,
    stargazers_count: stars,
    license: { spdx_id: "MIT" },
    ...(login && { permissions: { pull: true, push: pushers.includes(login) } }),
  });

  function paged(url: URL, all: unknown[], wrap = (items: unknown[]): unknown => items): Answer {
    const size = Math.min(Number(url.searchParams.get("per_page") ?? 30), 100);
    const page = Number(url.searchParams.get("page") ?? 1);
    const next = new URL(url);
    next.searchParams.set("page", String(page + 1));
    const link: Record<string, string> = page * size < all.length ? { link: `<${next.href}>; rel="next"` } : {};
    return [200, wrap(all.slice((page - 1) * size, page * size)), link];
  }

  function searchCode(url: URL, login?: string): Answer {
    if (!login) return [401, { message: "Requires authentication" }];
    const term = (name: string) => new RegExp(`${name}:(\\S+)`).exec(url.searchParams.get("q") ?? "")?.[1];
    const [least = 0, most = Infinity] = term("size")?.split("..").map(Number) ?? [];
    const hits = [...repositories].flatMap(([name, repository]) =>
      Object.entries(repository.files)
        .filter(([path, size]) => path.endsWith(`${term("path")}/${term("filename")}`) && size >= least && size <= most)
        .map(([path]) => ({ path, repository: describe(name, repository) })),
    );
    if ((Number(url.searchParams.get("page")) - 1) * Number(url.searchParams.get("per_page")) >= 1000)
      return [422, { message: "Only the first 1000 search results are available" }];
    return paged(url, hits.slice(0, 1000), (items) => ({ total_count: hits.length, incomplete_results: false, items }));
  }

  function rest(url: URL, login?: string): Answer {
    const path = decodeURIComponent(url.pathname).slice("/api/v3/".length);
    if (path === "user") return [200, { id: idOf(login ?? ""), login, name: null }];
    if (path === "user/emails") return [200, [{ email: `${login}@github.example`, primary: true, verified: true }]];
    if (path === "search/code") return searchCode(url, login);
    const [, kind, owner] = /^(orgs|users)\/([^/]+)\/repos$/.exec(path) ?? [];
    if (owner) {
      const own = [...repositories].filter(([name]) => name.startsWith(`${owner}/`));
      const isThere = own.length > 0 && (kind === "users" || owner.endsWith("-org"));
      return isThere
        ? paged(
            url,
            own.map(([name, repository]) => describe(name, repository, login)),
          )
        : NOT_FOUND;
    }
    const [, asked = "", id, file] =
      /^(?:repos\/([^/]+\/[^/]+)|repositories\/(\d+))(?:\/contents\/?(.*))?$/.exec(path) ?? [];
    if (formerNames.has(asked))
      return [
        301,
        { message: "Moved Permanently" },
        { location: `${url.origin}/api/v3/repositories/${formerNames.get(asked)}` },
      ];
    const [name, repository] =
      [...repositories].find(
        ([each, { id: own }]) => each.toLowerCase() === asked || each === asked || own === Number(id),
      ) ?? [];
    if (!name || !repository || (repository.private && !login)) return NOT_FOUND;
    if (file === undefined) return [200, describe(name, repository, login)];
    if (file === "") return [200, Object.keys(repository.files).map((each) => ({ name: each.split("/")[0] }))];
    return file in repository.files ? [200, { path: file }] : NOT_FOUND;
  }

  function api(url: URL, { headers }: IncomingMessage): Answer {
    const fault = state.faults.shift();
    if (fault) return fault;
    const login = tokens.get(headers.authorization?.split(" ")[1] ?? "");
    if (headers.authorization && !login) return [401, { message: "Bad credentials" }];
    const [status, body, more] = rest(url, login);
    const etag = `W/"${createHash("sha256").update(JSON.stringify(body)).digest("hex")}"`;
    const isKnown = status === 200 && headers["if-none-match"] === etag;

    const resource = url.pathname.includes("/search/") ? "code_search" : "core";
    const [window, limit, now] = [used[resource], state.limits[resource], Date.now() / 1000];
    if (window.reset <= now) Object.assign(window, { count: 0, reset: Math.ceil(now + state.windowSeconds[resource]) });
    const isOver = window.count >= limit;
    if (!isOver && !(isKnown && login)) window.count++;
    const rate = {
      "x-ratelimit-limit": String(limit),
      "x-ratelimit-remaining": String(Math.max(0, limit - window.count)),
      "x-ratelimit-reset": String(window.reset),
      "x-ratelimit-resource": resource,
    };
    if (isOver) return [403, { message: "API rate limit exceeded" }, rate];
    return isKnown ? [304, undefined, { ...rate, etag }] : [status, body, { ...rate, ...more, etag }];
  }

  async function oauth(url: URL, request: IncomingMessage): Promise<Answer> {
    if (url.pathname.endsWith("/authorize")) {
      const [code, back] = [randomUUID(), new URL(url.searchParams.get("redirect_uri") ?? "")];
      codes.set(code, { login: state.visitor, challenge: url.searchParams.get("code_challenge") });
      back.search = new URLSearchParams({ code, state: url.searchParams.get("state") ?? "" }).toString();
      return [302, {}, { location: back.href }];
    }
    const form = new URLSearchParams(await text(request));
    const grant = codes.get(form.get("code") ?? "");
    codes.delete(form.get("code") ?? "");
    const challenge = createHash("sha256")
      .update(form.get("code_verifier") ?? "")
      .digest("base64url");
    // GitHub reports a bad code with the status 200.
    if (grant?.challenge !== challenge || form.get("client_secret") !== "github-secret")
      return [200, { error: "bad_verification_code" }];
    const token = `gho_${randomUUID()}`;
    tokens.set(token, grant.login);
    return [200, { access_token: token, token_type: "bearer", scope: "read:user,user:email" }];
  }

  const listener: RequestListener = (request, response) => {
    const url = new URL(request.url ?? "", `http://${request.headers.host}`);
    const isApi = url.pathname.startsWith("/api/v3/");
    if (!isApi && !url.pathname.startsWith("/login/oauth/")) return forge.listener(request, response);
    void Promise.resolve(isApi ? api(url, request) : oauth(url, request)).then(([status, body, headers]) => {
      if (isApi) calls.push(`${status} ${url.pathname.slice("/api/v3".length)}`);
      response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
    });
  };

  const environmentAt = (url: string) => ({
    PLUGPORT_GITHUB_URL: url,
    PLUGPORT_GITHUB_API_URL: "",
    PLUGPORT_GITHUB_TOKEN: SERVER_TOKEN,
    PLUGPORT_GITHUB_CLIENT_ID: "github-client",
    PLUGPORT_GITHUB_CLIENT_SECRET: "github-secret",
  });
  return { listener, environmentAt, create, move, state, calls, tokens, forge };
}
