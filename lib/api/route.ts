import type { Readable } from "node:stream";
import * as z from "zod";
import { PlugportError } from "../format/errors.ts";
import type { Context } from "../registry/registry.ts";

/** An answer that is not JSON. Its bytes are made only if the client does not have them yet. */
export class Download {
  constructor(
    readonly etag: string,
    readonly open: () => Promise<Buffer<ArrayBuffer> | Readable>,
  ) {}
}

interface Description<Answer> {
  /** The operation's id in the OpenAPI description. */
  id: string;
  method: "GET" | "POST" | "DELETE";
  /** With `{name}` for each parameter. */
  path: string;
  summary: string;
  /** The registry's functions check this again; here it keeps a stranger's body from being read at all. */
  operatorOnly?: boolean;
  status?: 202;
  answer: z.ZodType<Answer>;
  /** The problem statuses that are particular to this route. */
  problems?: number[];
}

interface Inputs<Params, Query, Body> {
  params?: z.ZodObject & z.ZodType<Params>;
  query?: z.ZodObject & z.ZodType<Query>;
  body?: z.ZodType<Body>;
}

export type RawInput = Record<"params" | "query" | "body", unknown>;

/** One declaration gives a route's handler, the checks on its input and its OpenAPI description. */
export interface Route extends Description<unknown>, Inputs<unknown, unknown, unknown> {
  answerTo(context: Context, raw: RawInput): Promise<unknown>;
}

export function route<Answer, Params = never, Query = never, Body = never>(
  definition: Description<Answer> &
    Inputs<Params, Query, Body> & {
      handle: (context: Context, input: { params: Params; query: Query; body: Body }) => Promise<NoInfer<Answer>>;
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
      }),
  };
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
