import { text } from "node:stream/consumers";
import type { Identity } from "../../format/accounts.ts";
import { PlugportError } from "../../format/errors.ts";
import { plugportHome } from "../../sources/home.ts";
import { runningLocalRegistries } from "../../sources/local-registry.ts";
import { chooseRegistry } from "../../sources/registry-address.ts";
import { createRegistryClient } from "../../sources/registry-client.ts";
import { forgetToken, storeToken } from "../../sources/stored-logins.ts";
import { present, type CommonOptions } from "../command.ts";
import { openClient } from "../open-client.ts";
import { ask } from "../prompt.ts";
import { bold, dim, print, styled, type Line } from "../terminal.ts";

/** A token is never an argument, which a shell's history and the process list would show. */
export async function login(options: CommonOptions): Promise<void> {
  const home = plugportHome();
  const { url } = chooseRegistry(home, options);
  const page = `${url}/account`;
  if (process.stdin.isTTY) print([["Make a token at ", styled("cyan", page), ", and paste it here."]], process.stderr);
  const token =
    (process.stdin.isTTY ? await ask("Token: ", { isSecret: true }) : await text(process.stdin))?.trim() ?? "";
  if (!/^[!-~]+$/.test(token))
    throw new PlugportError(
      "invalid-token",
      token ? "That is not one token: it holds a space or a stray character." : "No token was given.",
      `Make one at ${page}, and paste or pipe it in, as UTF-8.`,
    );
  const identity = await createRegistryClient({ url, token }).call<Identity>("GET", "/me");
  const file = await storeToken(home, url, token);
  present(options, { registry: url, ...identity }, () => [
    identityView(url, identity),
    dim(`The token is kept in ${file}.`),
    ...(chooseRegistry(home, {}).url === url
      ? []
      : [`Commands reach it with --registry, or with PLUGPORT_REGISTRY=${url}.`]),
    ...(runningLocalRegistries(home).some((local) => local.url === url)
      ? ["Until you log out, it counts in place of your own server's token."]
      : []),
    ...overriddenView(url),
  ]);
}

export function logout(options: CommonOptions): void {
  const { url } = chooseRegistry(plugportHome(), options);
  const forgotten = forgetToken(plugportHome(), url);
  present(options, { registry: url, forgotten }, () => [
    forgotten
      ? `The token for ${url} is forgotten here. To end it, delete it at ${url}/account.`
      : `No token is kept for ${url}.`,
    ...overriddenView(url),
  ]);
}

export async function whoami(options: CommonOptions): Promise<void> {
  const client = openClient(options);
  const identity = await client.call<Identity>("GET", "/me");
  present(options, { registry: client.url, ...identity }, () => [identityView(client.url, identity)]);
}

function identityView(url: string, { name, role, scopes }: Identity): Line {
  return ["You are ", bold(name), ` at ${url} `, dim(`(${role}; ${scopes.join(", ")})`)];
}

function overriddenView(url: string): Line[] {
  const isSet = process.env.PLUGPORT_TOKEN?.trim() && chooseRegistry(plugportHome(), {}).url === url;
  return isSet ? [styled("yellow", "PLUGPORT_TOKEN is set, and counts first.")] : [];
}
