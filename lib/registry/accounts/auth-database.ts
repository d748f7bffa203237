// Gives better-auth our database, whose writes must all pass through one queue of transactions.
import { AsyncLocalStorage } from "node:async_hooks";
import type { BetterAuthOptions, DBAdapter } from "better-auth";
import { drizzleAdapter } from "better-auth/adapters/drizzle";
import { logins, sessions, users, verifications } from "../../../db/account-schema.ts";
import type { Connection, Database } from "../../../db/database.ts";

export interface AuthDatabase {
  adapter: (options: BetterAuthOptions) => DBAdapter;
  /** Joins the transaction that better-auth has open, or opens one that better-auth then joins. */
  together: Database["write"];
}

const schema = { user: users, session: sessions, account: logins, verification: verifications };

/** better-auth's own hooks for a new login run outside its transaction, so `onLogin` stands in for them. */
export function authDatabase(
  db: Database,
  onLogin: (transaction: Connection, userId: string, provider: string) => Promise<void>,
): AuthDatabase {
  const open = new AsyncLocalStorage<Connection>();
  const together: Database["write"] = (change) => {
    const joined = open.getStore();
    return joined ? change(joined) : db.note((transaction) => open.run(transaction, change, transaction));
  };

  function adapter(options: BetterAuthOptions): DBAdapter {
    const adapters = new WeakMap<Connection, DBAdapter>();
    function on(connection: Connection): DBAdapter {
      const own = adapters.get(connection) ?? drizzleAdapter(connection, { provider: "sqlite", schema })(options);
      adapters.set(connection, own);
      return own;
    }
    const reader = (): DBAdapter => on(open.getStore() ?? db.read);
    const write = <T>(change: (writer: DBAdapter) => Promise<T>): Promise<T> =>
      together((transaction) => change(on(transaction)));
    return {
      id: on(db.read).id,
      findOne: (query) => reader().findOne(query),
      findMany: (query) => reader().findMany(query),
      count: (query) => reader().count(query),
      create: (query) =>
        together(async (transaction) => {
          if (query.model === "account")
            await onLogin(transaction, String(query.data.userId), String(query.data.providerId));
          return on(transaction).create(query);
        }),
      update: (query) => write((writer) => writer.update(query)),
      updateMany: (query) => write((writer) => writer.updateMany(query)),
      delete: (query) => write((writer) => writer.delete(query)),
      deleteMany: (query) => write((writer) => writer.deleteMany(query)),
      consumeOne: (query) => write((writer) => writer.consumeOne(query)),
      incrementOne: (query) => write((writer) => writer.incrementOne(query)),
      transaction: write,
    };
  }
  return { adapter, together };
}
