import { hash } from "node:crypto";
import canonicalize from "canonicalize";
import type { ReleaseIdentity } from "./model.ts";

export interface FileRecord {
  path: string;
  /** SHA-256 of the bytes, in hex. */
  hash: string;
  executable: boolean;
}

export function sha256(data: string | Uint8Array): string {
  return hash("sha256", data);
}

export function treeDigest(files: Iterable<FileRecord>): string {
  const lines = Array.from(files, (file) => ({ file, key: Buffer.from(file.path) }))
    .toSorted((a, b) => Buffer.compare(a.key, b.key))
    .map(({ file }) => `${file.hash} ${file.executable ? 755 : 644} ${file.path}\n`);
  return `sha256:${sha256(lines.join(""))}`;
}

export function releaseHash({ digest, declaredVersion, format, entry }: ReleaseIdentity): string {
  return `sha256:${sha256(canonicalize({ digest, declaredVersion, format, entry }) ?? "")}`;
}

export function hexOf(digest: string): string {
  return digest.slice("sha256:".length);
}
