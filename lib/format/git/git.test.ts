import { execFileSync } from "node:child_process";
import { buffer } from "node:stream/consumers";
import { deflateRawSync } from "node:zlib";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { scratch } from "../../testing/scratch.ts";
import { isPlugportError } from "../errors.ts";
import { commitOf, gitObject } from "./objects.ts";
import { adler32, packOf, zlibStream } from "./pack.ts";
import { readFetchRequest } from "./upload-pack.ts";

const name = fc.constantFrom("a", "a.b", "a-b", "a0", "A", "é", "\u{1f600}", "\uff5e", "a b", "-");
const tree = fc
  .uniqueArray(
    fc.record({
      path: fc.array(name, { minLength: 1, maxLength: 3 }).map((names) => names.join("/")),
      executable: fc.boolean(),
      bytes: fc.oneof(fc.uint8Array({ maxLength: 2 }), fc.uint8Array({ maxLength: 3000, size: "max" })),
    }),
    { selector: ({ path }) => path, minLength: 1, maxLength: 20 },
  )
  .map((files) => files.filter(({ path }) => !files.some((other) => other.path.startsWith(`${path}/`))));

test("git takes the pack of any files under its strictest checks, and finds those files in it", async () => {
  const cwd = scratch();
  const git = (args: string[], input?: Buffer) => execFileSync("git", args, { cwd, input, encoding: "utf8" });
  git(["init", "--quiet", "--bare"]);
  await fc.assert(
    fc.asyncProperty(tree, async (files) => {
      const stored = files.map(({ bytes, ...file }) => ({
        ...file,
        blob: { ...gitObject("blob", bytes), deflated: async () => zlibStream(deflateRawSync(bytes), adler32(bytes)) },
      }));
      const { id, objects } = commitOf(stored, "A message");
      git(["index-pack", "--stdin", "--strict"], await buffer(packOf(objects)));
      expect(git(["ls-tree", "-rz", id]).split("\0").slice(0, -1).toSorted()).toEqual(
        stored.map(({ path, executable, blob }) => `100${executable ? 755 : 644} blob ${blob.id}\t${path}`).toSorted(),
      );
      expect(commitOf(stored.toReversed(), "A message").id).toBe(id);
    }),
    { numRuns: 60 },
  );
});

const packet = (line: string) => (line ? (line.length + 4).toString(16).padStart(4, "0") + line : "0000");
const id = fc.stringMatching(/^[0-9a-f]{40}$/);
const request = fc.record({
  wants: fc.array(id),
  haves: fc.array(id),
  deepens: fc.boolean(),
  isDone: fc.boolean(),
  end: fc.constantFrom("", "\n"),
});
const written = ({ wants, haves, deepens, isDone, end }) =>
  [
    ...wants.map((want) => `want ${want} shallow agent=git/2`),
    ...(deepens ? ["deepen 1"] : []),
    "",
    ...haves.map((have) => `have ${have}`),
    isDone ? "done" : "",
  ]
    .map((line) => packet(line && line + end))
    .join("");

test("a fetch request reads back as it was written", () => {
  fc.assert(
    fc.property(request, (sent) => {
      const { wants, haves, deepens, isDone } = sent;
      expect(readFetchRequest(Buffer.from(written(sent)))).toEqual({
        wants,
        deepens,
        isDone,
        negotiates: isDone || haves.length > 0,
      });
    }),
  );
});

test("a damaged request is read or refused by name, and never hangs", () => {
  const damage = fc.oneof(fc.string({ unit: "binary-ascii" }), fc.constantFrom("0001", "0002", "0004", "ffff", "-001"));
  fc.assert(
    fc.property(request, fc.nat(), fc.nat(8), damage, (sent, place, length, inserted) => {
      const text = written(sent);
      const at = place % text.length;
      const outcome = () => {
        try {
          return readFetchRequest(Buffer.from(text.slice(0, at) + inserted + text.slice(at + length))).wants.every(
            (want) => want.length === 40,
          );
        } catch (error) {
          return isPlugportError(error) && error.code === "invalid-request";
        }
      };
      expect(outcome()).toBe(true);
    }),
  );
});
