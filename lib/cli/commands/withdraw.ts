import { PlugportError } from "../../format/errors.ts";
import { parsePluginRequest } from "../../format/identity.ts";
import type { InstallSpec } from "../../format/model.ts";
import { quote } from "../../format/text.ts";
import { because, WITHDRAWALS, type WithdrawalKind } from "../../format/withdrawn.ts";
import type { RegistryClient } from "../../sources/registry-client.ts";
import { present, type CommonOptions } from "../command.ts";
import { openClient } from "../open-client.ts";
import { bold, dim } from "../terminal.ts";

interface Options extends CommonOptions {
  reason?: string;
  undo?: boolean;
  everywhere?: boolean;
}

export function withdrawal(how: WithdrawalKind): (typed: string, options: Options) => Promise<void> {
  return async (typed, options) => {
    const client = openClient(options);
    if (options.everywhere) return revokeEverywhere(client, typed, options);
    const { path, version } = targetOf(typed, how === "yank" || how === "revoke");
    const query = version ? `?version=${encodeURIComponent(version)}` : "";
    const result = await (options.undo
      ? client.call<Partial<InstallSpec>>("DELETE", `${path}/${how}${query}`)
      : client.call<Partial<InstallSpec>>("POST", `${path}/${how}`, { version, reason: options.reason }));
    const { state, effect } = WITHDRAWALS[how];
    const subject = bold(`${result.id}${version ? `@${version}` : ""}`);
    // It may be withdrawn in another way too, which this has not changed.
    const still = result.status && result.status !== (options.undo ? "active" : state) ? result.status : null;
    const outcome = options.undo ? [` is not ${state}.`] : [` is ${state}. `, dim(effect)];
    present(options, result, () => [[subject, ...(still ? [` is still ${still}${because(result.reason)}`] : outcome)]]);
  };
}

async function revokeEverywhere(client: RegistryClient, typed: string, options: Options): Promise<void> {
  const target = /^\s*sha256:/i.test(typed) ? null : targetOf(typed, true);
  const { digest } = target
    ? await client.call<InstallSpec>("GET", `${target.path}/spec?version=${encodeURIComponent(target.version ?? "")}`)
    : { digest: typed.trim() };
  type Revoked = { digest: string; plugins: string[] };
  const result = await (options.undo
    ? client.call<Revoked>("DELETE", `/revocations/${encodeURIComponent(digest)}`)
    : client.call<Revoked>("POST", "/revocations", { digest, reason: options.reason }));
  present(options, result, ({ plugins }) => [
    [
      bold(result.digest),
      options.undo ? " is not revoked everywhere." : " is revoked for every plugin, now and later.",
    ],
    dim(plugins.length > 0 ? `These have those files: ${plugins.join(", ")}.` : "No plugin here has those files."),
  ]);
}

/** A bare name could come to mean another publisher's plugin, so the whole id is needed. */
function targetOf(typed: string, isRelease: boolean): { path: string; version: string | undefined } {
  if (/^\s*sha256:/i.test(typed))
    throw new PlugportError(
      "invalid-plugin-id",
      "A digest is revoked for every plugin.",
      "Use `plugport revoke --everywhere`.",
    );
  const { marketplace, name, version } = parsePluginRequest(typed);
  if (marketplace !== null && (version !== null) === isRelease)
    return { path: `/plugins/${marketplace}/${name}`, version: version ?? undefined };
  throw new PlugportError(
    "invalid-plugin-id",
    `${quote(typed)} does not name ${isRelease ? "one release" : "a whole plugin"}.`,
    `Write ${marketplace ?? "MARKETPLACE"}/${name}${isRelease ? `@${version ?? "VERSION"}` : ""}.`,
  );
}
