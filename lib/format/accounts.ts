// What a registry says about its users and what they did.

export const ROLES = ["member", "operator"] as const;
export type Role = (typeof ROLES)[number];

export const TOKEN_SCOPES = ["read", "publish", "withdraw", "admin"] as const;
export type TokenScope = (typeof TOKEN_SCOPES)[number];

export const SCOPE_MEANINGS: Record<TokenScope, string> = {
  read: "Search and install what you may see. Every token can.",
  publish: "Add, verify, re-index and remove your marketplaces.",
  withdraw: "Deprecate, delist, yank and revoke.",
  admin: "All that an operator may do.",
};

export const PROVIDERS = ["github", "oidc"] as const;
export type Provider = (typeof PROVIDERS)[number];

export const SIGN_IN_METHODS = ["password", ...PROVIDERS] as const;
export type SignInMethod = (typeof SIGN_IN_METHODS)[number];

export interface Identity {
  /** An email address, or a fixed name for the operator's own token. */
  name: string;
  role: Role;
  scopes: TokenScope[];
}

export interface User {
  id: string;
  name: string;
  email: string;
  role: Role;
  suspended: boolean;
  storedBytes: number;
  createdAt: string;
}

export interface Token {
  id: number;
  name: string;
  scopes: TokenScope[];
  createdAt: string;
  expiresAt: string;
  lastUsedAt: string | null;
}

export interface Invitation {
  id: number;
  role: Role;
  note: string;
  expiresAt: string;
}

export interface AuditEntry {
  id: number;
  at: string;
  actor: string;
  action: string;
  subject: string;
  detail: string;
}
