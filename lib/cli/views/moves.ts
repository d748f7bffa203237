import type { Move, Stay } from "../../host/index.ts";
import { bold, dim, styled, type Line } from "../terminal.ts";
import { scopeOf } from "./plugin.ts";

export const SAME_VERSION = styled("yellow", " same version, new content");

export function movesView(moves: Move[], verb = "Updated"): Line[] {
  return moves.map((move) => {
    const { id, from, to, sameVersion } = move;
    if (to === null) return ["Uninstalled ", bold(id), scopeOf(move), dim(", which nothing needs any more")];
    if (from === null) return ["Installed ", bold(`${id}@${to}`), scopeOf(move)];
    return [
      `${verb} `,
      bold(id),
      move.formerId ? ` (was ${move.formerId})` : "",
      from === to ? ` ${to}` : ` ${from} → ${to}`,
      scopeOf(move),
      sameVersion && verb === "Updated" ? SAME_VERSION : "",
    ];
  });
}

export function staysView(stays: Stay[]): Line[] {
  return stays.map(({ id, version, reason, current, heldBy }) => {
    const listed = current === null ? "" : ` ${current} is current`;
    const why = {
      pinned: `, as you asked.${listed}${listed && "."} To move it: plugport update ${id} --latest`,
      range: `:${listed}, but outside the range that ${heldBy.join(", ") || "a dependant"} needs.`,
      withdrawn: ", since its current release is withdrawn.",
      unlisted: ". Its registry no longer lists it, so it could not be checked.",
    };
    return [bold(id), ` stays at ${version}`, why[reason]];
  });
}
