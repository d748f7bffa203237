import type { Invitation, Role } from "../../format/accounts.ts";
import { present, type CommonOptions } from "../command.ts";
import { openClient } from "../open-client.ts";
import { styled } from "../terminal.ts";

export async function invite(note: string | undefined, options: CommonOptions & { role: Role }): Promise<void> {
  const body = { role: options.role, note };
  const invitation = await openClient(options).call<Invitation & { url: string }>("POST", "/invitations", body);
  present(options, invitation, ({ role, expiresAt, url }) => [
    `This link makes one ${role}'s account, until ${expiresAt.slice(0, 10)}:`,
    ["  ", styled("cyan", url)],
  ]);
}
