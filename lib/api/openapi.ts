import { STATUS_CODES } from "node:http";
import * as z from "zod";
import packageJson from "../../package.json" with { type: "json" };
import type { JsonObject } from "../format/model.ts";
import { isWrite, type Route } from "./route.ts";
import { download, gitPack, gitRefs, image, NAMED_SHAPES, problem, redirect } from "./shapes.ts";

const pointerTo = (id: string): string => `#/components/schemas/${id}`;

const NOT_JSON = new Map<z.ZodType, JsonObject>([
  [download, { "application/gzip": {} }],
  [image, { "image/svg+xml": {} }],
  [gitRefs, { "application/x-git-upload-pack-advertisement": {} }],
  [gitPack, { "application/x-git-upload-pack-result": {} }],
  [redirect, {}],
]);

export function describeRoutes(routes: Route[]): JsonObject {
  const paths: Record<string, JsonObject> = {};
  for (const route of routes) (paths[route.path] ??= {})[route.method.toLowerCase()] = describeRoute(route);
  const { schemas } = z.toJSONSchema(NAMED_SHAPES, { uri: pointerTo, io: "input" });
  return {
    openapi: "3.1.0",
    info: { title: "Plugport registry", version: packageJson.version, license: { name: "MIT", identifier: "MIT" } },
    paths,
    components: {
      schemas: Object.fromEntries(Object.entries(schemas).map(([id, schema]) => [id, embeddable(schema)])),
      securitySchemes: {
        token: { type: "http", scheme: "bearer" },
        git: { type: "http", scheme: "basic", description: "A token as the password." },
        session: { type: "apiKey", in: "header", name: "Cookie", description: "As signing in sets it." },
      },
    },
  };
}

function describeRoute(route: Route): JsonObject {
  const takesInput = route.params ?? route.query ?? route.body;
  const { access = "open" } = route;
  const problems = [
    ...(takesInput ? [400] : []),
    401,
    ...(access !== "open" || isWrite(route) ? [403] : []),
    ...(route.body ? [413] : []),
    ...(isWrite(route) ? [429] : []),
    ...(route.problems ?? []),
  ];
  const content = NOT_JSON.get(route.answer) ?? { "application/json": { schema: schemaOf(route.answer) } };
  const failure = route.isForGit ? { "text/plain": {} } : { "application/problem+json": { schema: schemaOf(problem) } };
  return {
    operationId: route.id,
    summary: route.summary,
    security: route.isForGit
      ? [...(access === "open" ? [{}] : []), { git: [] }]
      : access === "open"
        ? [{}, { token: [] }]
        : access === "session"
          ? [{ session: [] }]
          : [{ token: [access] }, { session: [] }],
    parameters: [...parametersOf(route.params, "path"), ...parametersOf(route.query, "query")],
    ...(route.body && {
      requestBody: { required: true, content: { "application/json": { schema: schemaOf(route.body) } } },
    }),
    responses: {
      [route.status ?? 200]: { description: route.summary, content },
      ...(route.method === "GET" &&
        !route.isForGit && { 304: { description: "The ETag in If-None-Match is still current." } }),
      ...Object.fromEntries(
        problems.map((status) => [status, { description: STATUS_CODES[status], content: failure }]),
      ),
    },
  };
}

function parametersOf(shape: z.ZodObject | undefined, place: "path" | "query"): JsonObject[] {
  const { properties = {} } = shape ? z.toJSONSchema(shape, { io: "input" }) : {};
  return Object.entries(properties).map(([name, schema]) => ({ name, in: place, required: place === "path", schema }));
}

/** Named shapes within it become pointers to the description's components. */
function schemaOf(shape: z.ZodType): JsonObject {
  const override: z.core.ToJSONSchemaParams["override"] = ({ zodSchema, jsonSchema }) => {
    const id = NAMED_SHAPES.has(zodSchema) && NAMED_SHAPES.get(zodSchema)?.id;
    if (!id) return;
    for (const key of Object.keys(jsonSchema)) delete jsonSchema[key];
    jsonSchema.$ref = pointerTo(id);
  };
  return embeddable(z.toJSONSchema(shape, { io: "input", override }));
}

function embeddable({ $schema: _dialect, $id: _address, ...schema }: JsonObject): JsonObject {
  return schema;
}
