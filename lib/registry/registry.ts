import type { Database } from "../../db/database.ts";
import type { Role, SignInMethod, TokenScope } from "../format/accounts.ts";
import type { GitHubSettings } from "../sources/github/client.ts";
import type { SourcePolicy } from "../sources/policy/source-policy.ts";

export interface OAuthClient {
  clientId: string;
  clientSecret: string;
}

/** What the operator has configured. */
export interface Settings {
  /** The address at which people reach it, behind a proxy. */
  publicUrl: string | null;
  /** Nothing is shown without a sign-in or a token. */
  isPrivate: boolean;
  /** The ways by which anyone may make an account, with no invitation. */
  signUp: SignInMethod[];
  github: GitHubSettings & { signIn: OAuthClient | null; webhookSecret: string | null };
  oidc: (OAuthClient & { issuer: string; name: string }) | null;
  /** For each publisher. */
  quotas: { marketplaces: number; bytes: number };
  /** What the entries of the operator's marketplaces may reach. */
  sourcePolicy: SourcePolicy;
  /** The private hosts that publishers and their entries may reach. */
  publishHosts: string[];
  /** How often each marketplace is asked for news. 0 is never. */
  pollSeconds: number;
}

export interface Registry extends Settings {
  db: Database;
  /** `publicUrl`, else its address on this machine. */
  url: string;
  operatorToken: string;
  /** Signs cookies, encrypts providers' tokens and derives webhooks' secrets. */
  secret: string;
  /** The bundled marketplace. */
  builtinFolder: string;
  /** Fetched repositories. It may be deleted at any time between runs. */
  cacheFolder: string;
  /** Wakes a worker, which would otherwise find the job, or a change to a collection, at its next look. */
  onJobQueued(): void;
}

/** Who made a change. The id is null for the operator's token, and for the registry itself. */
export interface Actor {
  userId: string | null;
  name: string;
}

export interface Viewer extends Actor {
  role: Role | "anonymous";
  /** A browser's session has them all. */
  scopes: readonly TokenScope[];
  by: "nothing" | "session" | "token";
}

/** Who is asking which registry. Every read and every change takes one. */
export interface Context {
  registry: Registry;
  viewer: Viewer;
}
