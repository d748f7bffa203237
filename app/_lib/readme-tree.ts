import type { Root } from "hast";
import { LRUCache } from "lru-cache";
import rehypeRaw from "rehype-raw";
import rehypeSanitize, { defaultSchema } from "rehype-sanitize";
import rehypeSlug from "rehype-slug";
import remarkGfm from "remark-gfm";
import remarkParse from "remark-parse";
import remarkRehype from "remark-rehype";
import { runInNewContext } from "node:vm";
import { unified } from "unified";

// Sanitising comes last, so that nothing can add to what it has checked.
const processor = unified()
  .use(remarkParse)
  .use(remarkGfm)
  .use(remarkRehype, { allowDangerousHtml: true, clobberPrefix: "" })
  .use(rehypeRaw)
  .use(rehypeSlug)
  .use(rehypeSanitize, {
    ...defaultSchema,
    tagNames: defaultSchema.tagNames?.filter((tag) => tag !== "source" && tag !== "picture"),
  });

/** Some Markdown takes quadratic time, and one README must not hold up every other page. */
const MOST_MS = 1500;
const MOST_DEPTH = 64;

const trees = new LRUCache<string, { tree: Root | null }>({ maxSize: 4 * 1024 * 1024 });

/** Sanitised HTML as a tree. Null for Markdown that is too slow or too deep to render, which is then shown as text. */
export function readmeTree(hash: string, markdown: string): Root | null {
  const known = trees.get(hash) ?? { tree: parse(markdown) };
  trees.set(hash, known, { size: markdown.length + 1 });
  return known.tree;
}

function parse(markdown: string): Root | null {
  let tree: Root | null = null;
  const work = (): void => {
    const parsed = processor.runSync(processor.parse(markdown));
    tree = isShallow(parsed, MOST_DEPTH) ? parsed : null;
  };
  try {
    // Used only for its time limit, which is the one way to interrupt synchronous code.
    runInNewContext("work()", { work }, { timeout: MOST_MS });
  } catch {
    return null;
  }
  return tree;
}

function isShallow(node: Root | Root["children"][number], depth: number): boolean {
  return depth > 0 && (!("children" in node) || node.children.every((child) => isShallow(child, depth - 1)));
}
