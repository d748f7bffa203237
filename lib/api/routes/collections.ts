import * as z from "zod";
import { LONGEST_WAIT_HOURS } from "../../format/collections.ts";
import { requestedVersionInQuery } from "../../format/identity.ts";
import { LIMITS } from "../../format/limits.ts";
import { addEntries, pinEntry, removeEntry } from "../../registry/collections/edit-entries.ts";
import { getCollection } from "../../registry/collections/get-collection.ts";
import { changeCollection, createCollection, removeCollection } from "../../registry/collections/manage-collection.ts";
import { approveUpdate, rejectUpdate, reviewUpdate } from "../../registry/collections/review-update.ts";
import { rollBack } from "../../registry/collections/roll-back.ts";
import { setCurator } from "../../registry/collections/set-curator.ts";
import { collection, moves, review } from "../collection-shapes.ts";
import { route, type Route } from "../route.ts";

const PATH = "/api/v1/collections/{collection}";
const ENTRY = `${PATH}/entries/{name}`;

const version = z.string().trim().min(1).max(500);
const email = z.string().trim().max(300);
const settings = {
  description: z.string().trim().max(500).optional(),
  waitHours: z
    .number()
    .min(0)
    .max(LONGEST_WAIT_HOURS)
    .optional()
    .describe("How old a release must be to be taken unasked. 24 at first."),
};
const ofCollection = { access: "publish" as const, params: z.object({ collection: z.string() }), problems: [404] };
const ofEntry = {
  access: "publish" as const,
  params: z.object({ collection: z.string(), name: z.string() }),
  answer: moves,
  problems: [404, 409],
};
const entryOf = (params: { collection: string; name: string }): { marketplace: string; name: string } => ({
  marketplace: params.collection,
  name: params.name,
});

export const COLLECTION_ROUTES: Route[] = [
  route({
    id: "createCollection",
    method: "POST",
    path: "/api/v1/collections",
    summary: "Makes an empty collection, with you as its curator",
    access: "publish",
    body: z.strictObject({ name: z.string().trim(), ...settings }),
    answer: collection,
    problems: [409],
    async handle(context, { body }) {
      await createCollection(context, body.name, body);
      return getCollection(context, body.name);
    },
  }),
  route({
    ...ofCollection,
    id: "getCollection",
    method: "GET",
    path: PATH,
    summary: "A collection's entries, and the releases that are waiting",
    access: undefined,
    answer: collection,
    handle: (context, { params }) => getCollection(context, params.collection),
  }),
  route({
    ...ofCollection,
    id: "changeCollection",
    method: "PATCH",
    path: PATH,
    summary: "Sets its description, and how long a new release waits",
    body: z.strictObject(settings),
    answer: collection,
    async handle(context, { params, body }) {
      await changeCollection(context, params.collection, body);
      return getCollection(context, params.collection);
    },
  }),
  route({
    ...ofCollection,
    id: "removeCollection",
    method: "DELETE",
    path: PATH,
    summary: "Stops listing and serving a collection",
    answer: z.object({ name: z.string() }),
    handle: (context, { params }) => removeCollection(context, params.collection),
  }),
  route({
    ...ofCollection,
    id: "addCurator",
    method: "POST",
    path: `${PATH}/curators`,
    summary: "Lets another account curate it",
    body: z.strictObject({ email }),
    answer: collection,
    async handle(context, { params, body }) {
      await setCurator(context, params.collection, body.email, true);
      return getCollection(context, params.collection);
    },
  }),
  route({
    ...ofCollection,
    id: "removeCurator",
    method: "DELETE",
    path: `${PATH}/curators/{email}`,
    summary: "Takes that back",
    params: z.object({ collection: z.string(), email }),
    answer: collection,
    problems: [404, 409],
    async handle(context, { params }) {
      await setCurator(context, params.collection, params.email, false);
      return getCollection(context, params.collection);
    },
  }),
  route({
    ...ofCollection,
    id: "addEntries",
    method: "POST",
    path: `${PATH}/entries`,
    summary: "Adds plugins with their dependencies, or moves entries to exact versions",
    body: z.strictObject({
      plugins: z
        .array(z.string().max(500))
        .min(1)
        .max(LIMITS.collectionEntries)
        .describe("Ids. One with @version is pinned, and one without follows its origin."),
    }),
    answer: moves,
    problems: [404, 409, 410],
    handle: (context, { params, body }) => addEntries(context, params.collection, body.plugins),
  }),
  route({
    ...ofEntry,
    id: "pinEntry",
    method: "PATCH",
    path: ENTRY,
    summary: "Pins an entry where it is, or lets it follow its origin",
    body: z.strictObject({ pinned: z.boolean() }),
    handle: (context, { params, body }) => pinEntry(context, entryOf(params), body.pinned),
  }),
  route({
    ...ofEntry,
    id: "removeEntry",
    method: "DELETE",
    path: ENTRY,
    summary: "Takes an entry out, with what only it needed",
    handle: (context, { params }) => removeEntry(context, entryOf(params)),
  }),
  route({
    ...ofEntry,
    id: "reviewUpdate",
    method: "GET",
    path: `${ENTRY}/review`,
    summary: "How the release that is waiting differs, in capabilities and files",
    access: "read",
    answer: review,
    handle: (context, { params }) => reviewUpdate(context, entryOf(params)),
  }),
  route({
    ...ofEntry,
    id: "approveUpdate",
    method: "POST",
    path: `${ENTRY}/approve`,
    summary: "Takes the release that is waiting, at once",
    body: z.strictObject({ version, along: z.array(z.string()).default([]).describe("As the review gave it.") }),
    handle: (context, { params, body }) => approveUpdate(context, entryOf(params), body),
  }),
  route({
    ...ofEntry,
    id: "rejectUpdate",
    method: "POST",
    path: `${ENTRY}/reject`,
    summary: "Keeps the release that is waiting from being taken unasked",
    body: z.strictObject({ version }),
    handle: (context, { params, body }) => rejectUpdate(context, entryOf(params), body.version),
  }),
  route({
    ...ofEntry,
    id: "rollBackEntry",
    method: "POST",
    path: `${ENTRY}/rollback`,
    summary: "Returns an entry to the release before, and rejects the one that it leaves",
    query: z.object({
      version: version.optional().describe("Refuses to go anywhere else, so that a retry is harmless."),
    }),
    handle: (context, { params, query }) =>
      rollBack(context, entryOf(params), requestedVersionInQuery(query.version) ?? undefined),
  }),
];
