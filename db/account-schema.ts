// better-auth decides the shape of the first four tables.
import { index, integer, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import type { Role, TokenScope } from "../lib/format/accounts.ts";

const moment = { mode: "timestamp_ms" } as const;
const stamps = { createdAt: integer(moment).notNull(), updatedAt: integer(moment).notNull() };

export const users = sqliteTable("users", {
  id: text().primaryKey(),
  name: text().notNull(),
  email: text().notNull().unique(),
  emailVerified: integer({ mode: "boolean" }).notNull(),
  image: text(),
  role: text().$type<Role>().notNull(),
  suspended: integer({ mode: "boolean" }).notNull().default(false),
  /** What the marketplaces that this user submitted have added to the database. */
  storedBytes: integer().notNull().default(0),
  ...stamps,
});

const ofUser = {
  userId: text()
    .notNull()
    .references(() => users.id),
};

export const sessions = sqliteTable(
  "sessions",
  {
    id: text().primaryKey(),
    ...ofUser,
    token: text().notNull().unique(),
    expiresAt: integer(moment).notNull(),
    ipAddress: text(),
    userAgent: text(),
    ...stamps,
  },
  (table) => [index("sessions_by_user").on(table.userId)],
);

/** One way for a user to sign in: a password's hash, or an account at a provider. */
export const logins = sqliteTable(
  "logins",
  {
    id: text().primaryKey(),
    ...ofUser,
    providerId: text().notNull(),
    accountId: text().notNull(),
    accessToken: text(),
    refreshToken: text(),
    idToken: text(),
    accessTokenExpiresAt: integer(moment),
    refreshTokenExpiresAt: integer(moment),
    scope: text(),
    password: text(),
    ...stamps,
  },
  (table) => [
    uniqueIndex("logins_by_provider").on(table.providerId, table.accountId),
    index("logins_by_user").on(table.userId),
  ],
);

/** Sign-ins and password resets that are under way. */
export const verifications = sqliteTable(
  "verifications",
  {
    id: text().primaryKey(),
    identifier: text().notNull(),
    value: text().notNull(),
    expiresAt: integer(moment).notNull(),
    ...stamps,
  },
  (table) => [index("verifications_by_identifier").on(table.identifier)],
);

export const tokens = sqliteTable(
  "tokens",
  {
    id: integer().primaryKey({ autoIncrement: true }),
    ...ofUser,
    hash: text().notNull().unique(),
    name: text().notNull(),
    scopes: text({ mode: "json" }).$type<TokenScope[]>().notNull(),
    createdAt: text().notNull(),
    expiresAt: text().notNull(),
    lastUsedAt: text(),
  },
  (table) => [index("tokens_by_user").on(table.userId)],
);

/** A row goes when it is used. */
export const invitations = sqliteTable("invitations", {
  id: integer().primaryKey({ autoIncrement: true }),
  hash: text().notNull().unique(),
  role: text().$type<Role>().notNull(),
  note: text().notNull(),
  /** Null for the operator's token, and for the link that a first start prints. */
  inviterId: text(),
  /** It makes the first operator, and lapses once there is one. */
  isSetup: integer({ mode: "boolean" }).notNull(),
  expiresAt: text().notNull(),
});

/** Rows are only ever added, each in the transaction of the change that it tells of. */
export const auditLog = sqliteTable("audit_log", {
  id: integer().primaryKey({ autoIncrement: true }),
  at: text().notNull(),
  actor: text().notNull(),
  action: text().notNull(),
  subject: text().notNull(),
  detail: text().notNull(),
});

/** One row, which a migration makes. */
export const registrySecret = sqliteTable("registry_secret", { value: text().notNull() });
