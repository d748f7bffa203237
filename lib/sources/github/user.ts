import type { GitHubClient } from "./client.ts";

/** Whose token this is. Only an address that GitHub has confirmed is taken. */
export async function userOfToken(
  { call }: GitHubClient,
  token: string,
): Promise<{ id: string; name: string; email: string | undefined; emailVerified: boolean } | null> {
  const answers = await call(
    (octokit) => Promise.all([octokit.request("GET /user"), octokit.request("GET /user/emails")]),
    { token },
  );
  if (answers === null || answers === "unchanged") return null;
  const [{ data: user }, { data: emails }] = answers;
  const confirmed = emails.filter(({ verified }) => verified);
  const email = (confirmed.find(({ primary }) => primary) ?? confirmed[0])?.email;
  return { id: String(user.id), name: user.name ?? user.login, email, emailVerified: email !== undefined };
}
