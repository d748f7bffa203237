import * as z from "zod";
import { WAITING_STATES, type Collection, type Review } from "../format/collections.ts";
import { RELEASE_STATUSES } from "../format/model.ts";
import { capability, maybeText, named, text, time, trust } from "./shapes.ts";

const origin = text.describe("The id of the plugin that it stands for.");

export const collection: z.ZodType<Collection> = named(
  "Collection",
  z.object({
    name: text,
    description: text,
    waitHours: z.number(),
    entries: z.array(
      z.object({
        name: text,
        origin,
        version: text,
        trust,
        status: z.enum(RELEASE_STATUSES),
        delisted: maybeText.describe("Why its origin was delisted here, which delists the entry too."),
        pinned: z.boolean(),
        dependency: z.boolean().describe("It is there only because another entry needs it."),
        neededBy: z.array(text),
        previous: maybeText.describe("What a rollback would return to."),
        waiting: z
          .object({ version: text, state: z.enum(WAITING_STATES), until: time.nullable() })
          .nullable()
          .describe("Its origin's current release, why it has not taken that, and when that is old enough."),
      }),
    ),
    curation: z
      .object({
        curators: z.array(text),
        unserved: z.array(text).describe("The entries whose origins are removed, or out of your sight."),
      })
      .nullable()
      .describe("Only for a curator."),
  }),
);

const move = z.object({
  name: text,
  origin,
  from: maybeText.describe("Null for an entry that is new."),
  to: maybeText.describe("Null for one that leaves."),
});

export const moves = named("Moves", z.object({ moves: z.array(move) }));

export const review: z.ZodType<Review> = named(
  "Review",
  z.object({
    version: text,
    along: z.array(text).describe("The other releases that would come in. An approval must repeat them."),
    moves: z.array(
      move.extend({
        changesWhatRuns: z.boolean(),
        wasRejected: z.boolean(),
        seenAt: time.nullable(),
        isCompared: z.boolean().describe("False if there is no earlier release that is served."),
        capabilities: z.object({ added: z.array(capability), removed: z.array(capability) }),
        files: z.array(
          z.object({
            path: text,
            change: z.enum(["added", "removed", "changed"]),
            runs: z.boolean().describe("It can be run, or can steer what is run."),
            patch: z.array(text).nullable().describe("A unified diff's lines. Null if it is large or not text."),
          }),
        ),
      }),
    ),
  }),
);
