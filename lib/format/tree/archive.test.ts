import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { pack } from "tar-stream";
import { expect, test } from "vitest";
import { unpackArchive } from "./archive.ts";
import { pluginFile } from "./files.ts";
import { packArchive } from "./pack-archive.ts";

async function archiveOf(...headers: Parameters<ReturnType<typeof pack>["entry"]>[0][]) {
  const tar = pack();
  for (const header of headers) tar.entry(header, "");
  tar.finalize();
  return gzipSync(await buffer(tar));
}
const unpack = (bytes: Uint8Array) => unpackArchive(Readable.from([bytes]));

test("what is packed comes back with the same paths, bytes and modes", async () => {
  const name = fc
    .array(fc.constantFrom("a", "é", "語", " ", "-", "x".repeat(40)), { minLength: 1, maxLength: 5 })
    .map((parts) => parts.join(""));
  const file = fc.tuple(
    fc.array(name, { minLength: 1, maxLength: 3 }),
    fc.uint8Array({ maxLength: 1500 }),
    fc.boolean(),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(file, { maxLength: 5 }), async (drawn) => {
      const files = drawn.map(([names, bytes, executable], at) =>
        pluginFile([at, ...names].join("/"), Buffer.from(bytes), executable),
      );
      expect([...(await unpackArchive(packArchive(Readable.from(files)))).values()]).toEqual(files);
    }),
    { numRuns: 60 },
  );
});

test.each([
  [["../up"]],
  [["/etc/x"]],
  [["a/./b"]],
  [["a\u001b[2J"]],
  [[".GIT/config"]],
  [["a", "A"]],
  [["a", "a"]],
  [["a", "a/b"]],
  [["é", "e\u0301"]],
])("the paths %j are refused", async (names) => {
  await expect(unpack(await archiveOf(...names.map((name) => ({ name }))))).rejects.toMatchObject({
    code: "unsafe-path",
  });
});

test.each(["symlink", "link"] as const)("a %s is refused", async (type) => {
  await expect(unpack(await archiveOf({ name: "a", type, linkname: "/etc" }))).rejects.toThrow(
    /"a" is not a plain file/,
  );
});

test("a file over the limit is refused by its header alone", async () => {
  const tar = pack();
  tar.entry({ name: "huge", size: 101 * 1024 * 1024 }).write(Buffer.alloc(1));
  const { value: header } = await tar[Symbol.asyncIterator]().next();
  await expect(unpack(gzipSync(header))).rejects.toThrow(/one file may hold 100 MiB/);
});

test("an archive cut at any point is refused", async () => {
  const whole = await archiveOf({ name: "a" }, { name: "b" });
  for (let length = 1; length < whole.length; length += 7) {
    await expect(unpack(whole.subarray(0, length))).rejects.toMatchObject({ code: "bad-archive" });
  }
});

test("an archive that swells past the limit is refused", async () => {
  const swelling = Buffer.concat(Array.from({ length: 400 }).fill(gzipSync(Buffer.alloc(1024 * 1024, 1))) as Buffer[]);
  await expect(unpack(swelling)).rejects.toThrow(/a plugin may hold 256 MiB/);
});
