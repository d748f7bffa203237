import { toJsxRuntime, type Components } from "hast-util-to-jsx-runtime";
import type { ComponentProps, ReactNode } from "react";
import { Fragment, jsx, jsxs } from "react/jsx-runtime";
import type { Readme } from "../../../../lib/registry/plugins/get-plugin.ts";
import { Section } from "../../../_components/section.tsx";
import { readmeTree } from "../../../_lib/readme-tree.ts";

const ELEMENTS: Partial<Components> = {
  // The page has its own first two levels.
  h1: "h2",
  a: ReadmeLink,
  // Loading an image would tell its host who is reading.
  img: ({ alt }: ComponentProps<"img">) => (
    <span className="bg-well text-muted rounded px-1.5 py-0.5 text-xs">{alt ? `Image: ${alt}` : "Image"}</span>
  ),
  // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- it scrolls, so the keyboard must reach it
  pre: ({ children }: ComponentProps<"pre">) => <pre tabIndex={0}>{children}</pre>,
  input: ({ checked }: ComponentProps<"input">) => (checked ? "☑" : "☐"),
};

export function ReadmeView({ readme }: { readme: Readme | null }): ReactNode {
  if (!readme) return null;
  return (
    <Section title="README">
      <div className="card px-5 py-6 sm:px-7">{bodyOf(readme)}</div>
    </Section>
  );
}

function bodyOf({ file, hash, text }: Readme): ReactNode {
  if (text === null)
    return <p className="text-muted text-sm">{file} is too large to show here. It is in the archive.</p>;
  const tree = /\.(md|markdown)$/i.test(file) ? readmeTree(hash, text) : null;
  if (!tree) return <pre className="font-mono text-[13px] whitespace-pre-wrap">{text}</pre>;
  return (
    <div className="readme prose prose-sm max-w-none">
      {toJsxRuntime(tree, { Fragment, jsx, jsxs, components: ELEMENTS })}
    </div>
  );
}

/** A relative link names a file in the plugin, which has no page here, so only its text is kept. */
function ReadmeLink({ href = "", id, children }: ComponentProps<"a">): ReactNode {
  if (href.startsWith("#"))
    return (
      <a id={id} href={`#user-content-${href.slice(1)}`}>
        {children}
      </a>
    );
  if (/^(https?:\/\/|mailto:)/i.test(href))
    return (
      <a id={id} href={href} rel="nofollow ugc noreferrer">
        {children}
      </a>
    );
  return <span id={id}>{children}</span>;
}
