import { and, eq } from "drizzle-orm";
import type { Connection } from "../../../db/database.ts";
import type { IndexRequest } from "../../../db/job-schema.ts";
import { marketplaces } from "../../../db/schema.ts";
import { attempt } from "../../format/attempt.ts";
import { isPlugportError, PlugportError } from "../../format/errors.ts";
import { isName, NAME_HINT, nameKey } from "../../format/identity.ts";
import { formatSource, isOnDisk, sourceOrigin, type Source } from "../../format/source.ts";
import { quote } from "../../format/text.ts";
import { ownerOf } from "../../sources/policy/source-policy.ts";
import { findCollection } from "../collections/collection-row.ts";
import { imitates, imitatesVendor, VENDOR } from "./look-alike.ts";
import { findRow, type MarketplaceRow } from "./marketplace-row.ts";

/** The ids of plugins installed without a registry start with it. */
const RESERVED_NAME = "direct";
const ALIAS_HINT = "List it under another name with --name NAME.";
const IMITATION_HINT = `${ALIAS_HINT} Only the operator can allow it, by granting it the trust "official".`;

/** The name that was asked for, else the one in its file, if the source may have it. */
export async function chooseName(
  connection: Connection,
  request: IndexRequest,
  source: Source,
  ownName: string | null,
): Promise<string> {
  const { trust, restricted, otherName } = request.kind === "add" ? request : {};
  async function checked(name: string | null): Promise<string> {
    if (name === null)
      throw new PlugportError(
        "invalid-name",
        "The marketplace has no name.",
        'Add "name" to its file, or give one with --name NAME.',
      );
    const row = await claimName(connection, name, source);
    if (!row?.origin && trust !== "official")
      await refuseImitation(connection, name, { owner: ownerOfSource(source), restricted, hint: IMITATION_HINT });
    return name;
  }
  const first = await attempt(() => checked(request.name ?? ownName));
  if (!isPlugportError(first)) return first;
  if (otherName) return checked(otherName);
  throw first;
}

/** The row that already has this name, if the source may take it over. */
export async function claimName(
  connection: Connection,
  name: string,
  source: Source,
): Promise<MarketplaceRow | undefined> {
  requireValidName(name, ALIAS_HINT);
  if (await findCollection(connection, name))
    throw new PlugportError("name-taken", `The name ${quote(name)} belongs to a collection.`, ALIAS_HINT);
  const row = await findRow(connection, name);
  if (!row?.origin || row.origin === sourceOrigin(source)) return row;
  const holder = row.private || row.removed || isOnDisk(row.source) ? "" : `, ${formatSource(row.source)}`;
  throw new PlugportError(
    "name-taken",
    `The marketplace name ${quote(row.name)} belongs to another source${holder}.`,
    `${ALIAS_HINT} Or the operator can free the name with \`plugport marketplace remove ${row.name} --free-name\`.`,
  );
}

export function requireValidName(name: string, hint: string): void {
  if (isName(name) && nameKey(name) !== RESERVED_NAME) return;
  const rule = isName(name) ? "That name is reserved." : NAME_HINT;
  throw new PlugportError("invalid-name", `${quote(name)} cannot be a marketplace's name.`, `${rule} ${hint}`);
}

/** `owner` is that of its repository. */
export async function refuseImitation(
  connection: Connection,
  name: string,
  { owner, restricted, hint }: { owner: string | null; restricted?: boolean; hint: string },
): Promise<void> {
  const officials = await connection
    .select()
    .from(marketplaces)
    .where(and(eq(marketplaces.grantedTrust, "official"), eq(marketplaces.removed, false)));
  const model = officials.find((row) => imitates(name, row.name) && (!owner || owner !== ownerOfSource(row.source)));
  if (!model && !(restricted && owner !== VENDOR && imitatesVendor(name))) return;
  const whom = !model ? "one of Anthropic's" : model.private ? "an official one" : `the official ${quote(model.name)}`;
  throw new PlugportError("name-imitates", `The marketplace name ${quote(name)} could pass for ${whom}.`, hint);
}

function ownerOfSource(source: Source): string | null {
  return source.kind === "git" ? ownerOf(source.url) : null;
}
