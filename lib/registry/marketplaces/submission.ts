// What a publisher may add. The source policy checks each connection again as the source is fetched.
import { count, eq } from "drizzle-orm";
import type { Connection } from "../../../db/database.ts";
import { marketplaces } from "../../../db/schema.ts";
import { errorCode, PlugportError } from "../../format/errors.ts";
import { nameKey } from "../../format/identity.ts";
import { formatSource, githubHttpsUrl, isCommitId, sourceOrigin, type Source } from "../../format/source.ts";
import { plural } from "../../format/text.ts";
import { allowedAddresses, locationOf, strangersPolicy } from "../../sources/policy/source-policy.ts";
import { forbidden } from "../access.ts";
import { rowsInRepository } from "../github/own-repositories.ts";
import { proofHint } from "../ownership/find-proof.ts";
import type { Registry } from "../registry.ts";
import { barOn } from "./bars.ts";
import { rowsFrom } from "./marketplace-row.ts";

const PUBLIC_HINT = "Give the https address of a public repository.";

export async function requirePublicSource({ sourcePolicy, publishHosts }: Registry, source: Source): Promise<void> {
  const location = source.kind === "git" && /^https?:/.test(source.url) ? locationOf(source.url) : null;
  if (!location || source.kind !== "git") {
    const overHttps = source.kind === "git" && githubHttpsUrl(source.url);
    throw forbidden(
      "Only the operator may add a folder or an ssh address.",
      overHttps ? `Give ${overHttps}.` : PUBLIC_HINT,
    );
  }
  if (source.login) throw forbidden("Only the operator may add an address with a login.", PUBLIC_HINT);
  // A forge serves its forks' commits and pull requests under the repository's own address.
  if (source.ref !== null && (isCommitId(source.ref) || /^refs\/(?!heads\/|tags\/)/.test(source.ref)))
    throw forbidden(
      "Only the operator may list a marketplace at a commit or a pull request.",
      "Name a branch or a tag.",
    );
  await allowedAddresses(strangersPolicy(sourcePolicy, publishHosts), location).catch((error: unknown) => {
    // A name that does not resolve is for the fetch to report.
    if (errorCode(error) === "source-forbidden")
      throw forbidden("Only the operator may add a private or plain-http host.", PUBLIC_HINT);
  });
}

/** What is known of a source once it has been fetched. */
export interface Sighted {
  name: string;
  isProved: boolean;
  repositoryId: number | undefined;
}

/**
 * For all that the operator did not add by hand; `userId` is null for what a discovery found. Until the source has been
 * `fetched`, nothing is said of a private or removed listing.
 */
export async function admitSubmission(
  registry: Registry,
  connection: Connection,
  userId: string | null,
  source: Source,
  fetched: Sighted | null,
): Promise<void> {
  const { quotas } = registry;
  const rows = (await rowsFrom(connection, source)).filter((row) => fetched || !row.private);
  const bar = fetched && (await barOn(connection, source, fetched.repositoryId));
  if (bar === "owner" && !fetched?.isProved)
    throw forbidden(
      `Its owner has removed ${formatSource(source)}, so adding it takes proof of control.`,
      userId && source.kind === "git" ? proofHint(userId, source) : "Add it yourself if you mean to list it.",
    );
  if (bar === "operator")
    throw forbidden(
      `The operator has removed ${formatSource(source)} from this registry.`,
      "Only the operator can add it again.",
    );
  const same = rows.filter(({ origin }) => origin?.toLowerCase() === sourceOrigin(source).toLowerCase());
  // It may be listed under a name that it no longer has.
  const renamed = (await rowsInRepository(registry, connection, fetched?.repositoryId ?? 0)).filter(
    (row) => row.source.kind === "git" && source.kind === "git" && row.source.folder === source.folder,
  );
  const other = [...same, ...renamed].find(
    ({ removed, publisherId }) => !removed && (userId === null || publisherId !== userId),
  );
  if (other)
    throw new PlugportError(
      "already-listed",
      `${formatSource(source)} is already listed, as ${other.name}.`,
      `If it is yours, take it over at /dashboard/${other.name}, or with \`plugport marketplace verify ${other.name}\`.`,
    );
  if (
    userId === null ||
    same.some(
      (row) => [row.payerId, row.publisherId].includes(userId) && row.key === nameKey(fetched?.name ?? row.name),
    )
  )
    return;
  const [held] = await connection.select({ count: count() }).from(marketplaces).where(eq(marketplaces.payerId, userId));
  if ((held?.count ?? 0) >= quotas.marketplaces)
    throw new PlugportError(
      "quota-exceeded",
      `An account may hold ${plural(quotas.marketplaces, "marketplace name")}, removed ones included.`,
      "Ask the operator to free a name, or to raise the quota.",
    );
}
