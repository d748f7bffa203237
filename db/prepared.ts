import { sql, type Placeholder } from "drizzle-orm";
import type { Connection } from "./database.ts";

/** Builds a statement once per connection. Building one costs more than running it. */
export function prepared<Statement>(
  build: (connection: Connection) => { prepare(): Statement },
): (connection: Connection) => Statement {
  const statements = new WeakMap<Connection, Statement>();
  return (connection) => {
    const statement = statements.get(connection) ?? build(connection).prepare();
    statements.set(connection, statement);
    return statement;
  };
}

/** A placeholder under each of these names, for the values of a prepared insert. */
export function placeholders<Name extends string>(...names: Name[]): Record<Name, Placeholder> {
  const byName: Record<string, Placeholder> = Object.fromEntries(names.map((name) => [name, sql.placeholder(name)]));
  return byName;
}
