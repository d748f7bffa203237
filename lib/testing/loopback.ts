import { createServer, type RequestListener } from "node:http";
import { onTestFinished } from "vitest";
import { listen } from "../server/listen.ts";
import { createForge, type Access } from "./forge.ts";
import { createGitHub } from "./github.ts";

export async function serveOnLoopback(listener: RequestListener) {
  const server = createServer(listener);
  const stop = () => server.close().closeAllConnections();
  onTestFinished(stop);
  return { url: `http://127.0.0.1:${await listen(server, "127.0.0.1", 0)}`, stop };
}

/** A git server for one repository, at an address with no .git ending. Change `access` to ask for a login, hang or fail. */
export async function serveGit(repository: string, access: Access = {}) {
  const forge = await serveForge();
  return { ...forge, url: forge.host("org/_git/repo", repository, access), access };
}

export async function serveForge() {
  const { listener, hosted, requests, traffic } = createForge();
  const { url, stop } = await serveOnLoopback(listener);
  const host = (name: string, repository: string, access: Access = {}) => {
    hosted.set(name, { repository, access });
    return `${url}/${name}`;
  };
  return { url, address: new URL(url).host, host, requests, traffic, stop };
}

export async function serveGitHub() {
  const github = createGitHub();
  const { url } = await serveOnLoopback(github.listener);
  return { ...github, url, environment: github.environmentAt(url) };
}
