import { createHash } from "node:crypto";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { releaseHash, treeDigest } from "./digest.ts";
import { pluginFile } from "./tree/files.ts";

const sha = (text: string) => createHash("sha256").update(text).digest("hex");
const file = (path: string, executable = false) => pluginFile(path, Buffer.from(path), executable);

test("the digest covers bytes, mode and path, in the order of the paths' UTF-8 bytes", () => {
  // JavaScript's own order puts the emoji before the full-width letter.
  const lines = [`${sha("a.b")} 755 a.b`, `${sha("a/b")} 644 a/b`, `${sha("ａ")} 644 ａ`, `${sha("😀")} 644 😀`];
  expect(treeDigest([file("😀"), file("a/b"), file("ａ"), file("a.b", true)])).toBe(
    `sha256:${sha(`${lines.join("\n")}\n`)}`,
  );
});

test("the digest does not depend on the order of the files", () => {
  fc.assert(
    fc.property(fc.uniqueArray(fc.string({ unit: "grapheme" })), (paths) => {
      const files = paths.map((path) => file(path));
      expect(treeDigest(files.toReversed())).toBe(treeDigest(files));
    }),
  );
});

test("the release hash is over the canonical JSON of exactly four values", () => {
  const identity = {
    digest: "sha256:0",
    declaredVersion: null,
    format: "claude",
    entry: { skills: ["é"], 10: 1e21, 2: 1.0 },
    extra: 1,
  } as const;
  const canonical =
    '{"declaredVersion":null,"digest":"sha256:0","entry":{"10":1e+21,"2":1,"skills":["é"]},"format":"claude"}';
  expect(releaseHash(identity)).toBe(`sha256:${sha(canonical)}`);
});
