import type { Readable } from "node:stream";
import * as z from "zod";
import type { TokenScope } from "../format/accounts.ts";
import { PlugportError } from "../format/errors.ts";
import type { Context } from "../registry/registry.ts";
import type { Limiter, Rate } from "./rate-limits.ts";

export const METHODS = ["GET", "POST", "PATCH", "DELETE"] as const;

/** An answer that is not JSON. Its bytes are made only if the client does not have them yet. */
export class Download {
  constructor(
    readonly etag: string | null,
    readonly open: () => Promise<Buffer<ArrayBuffer> | Readable>,
    readonly type = "application/gzip",
  ) {}
}

/** The HTTP request itself, for the few routes that need more than its parsed parts. */
export interface Exchange {
  request: Request;
  /** Whatever is added here is set on the answer. */
  cookies: string[];
  bytes(): Promise<Uint8Array>;
  /** Whom a rate limit counts when nobody is signed in. */
  client: () => string;
  limit: Limiter;
  /** A path on this registry, as people reach it. */
  urlOf(path: string): string;
}

interface Description<Answer> {
  /** The operation's id in the OpenAPI description. */
  id: string;
  method: (typeof METHODS)[number];
  /** With `{name}` for each parameter. */
  path: string;
  summary: string;
  /**
   * The scope that it takes, or a browser's session. Without one, it is for anyone who may read the registry, and `open`
   * is for those who may not. The registry's functions check again; here it keeps a stranger's body from being read.
   */
  access?: TokenScope | "session" | "open";
  /** Git sends its token by HTTP Basic, and shows an error only if that is plain text. */
  isForGit?: boolean;
  /** It is a POST only for the size of its input. */
  onlyReads?: boolean;
  /** In place of the usual limit on writes. */
  rate?: Rate;
  status?: 202 | 302;
  answer: z.ZodType<Answer>;
  /** The problem statuses that are particular to this route. */
  problems?: number[];
}

interface Inputs<Params, Query, Body> {
  params?: z.ZodObject & z.ZodType<Params>;
  query?: z.ZodObject & z.ZodType<Query>;
  body?: z.ZodType<Body>;
}

export type RawInput = Record<"params" | "query" | "body", unknown> & { exchange: Exchange };

/** One declaration gives a route's handler, the checks on its input and its OpenAPI description. */
export interface Route extends Description<unknown>, Inputs<unknown, unknown, unknown> {
  answerTo(context: Context, raw: RawInput): Promise<unknown>;
}

export function route<Answer, Params = never, Query = never, Body = never>(
  definition: Description<Answer> &
    Inputs<Params, Query, Body> & {
      handle: (
        context: Context,
        input: { params: Params; query: Query; body: Body; exchange: Exchange },
      ) => Promise<NoInfer<Answer>>;
    },
): Route {
  const { params, query, body, handle } = definition;
  return {
    ...definition,
    answerTo: (context, raw) =>
      handle(context, {
        params: parse(params, raw.params, "path"),
        query: parse(query, raw.query, "query"),
        body: parse(body, raw.body, "body"),
        exchange: raw.exchange,
      }),
  };
}

export function isWrite({ method, onlyReads }: Route): boolean {
  return method !== "GET" && !onlyReads;
}

function parse<T>(schema: z.ZodType<T> | undefined, value: unknown, part: string): T {
  const result = (schema ?? ANYTHING).safeParse(value);
  if (result.success) return result.data;
  const faults = result.error.issues
    .slice(0, 5)
    .map(({ path, message }) => `${[part, ...path.map(String)].join(".")}: ${message}`);
  throw new PlugportError(
    "invalid-request",
    `${faults.join("; ")}.`,
    "/api/v1/openapi.json describes what each route takes.",
  );
}

/** A part that the route does not declare has the type `never`, so its handler cannot use it. */
const ANYTHING = z.custom<never>();
