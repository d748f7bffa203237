import type { ReactNode } from "react";
import type { Capability } from "../../lib/format/model.ts";
import { revealControls } from "../../lib/format/text.ts";

type Item = Omit<Capability, "kind">;

const SHOWN_AT_FIRST = 4;

/** Literal commands or lines, each with its file, under a heading. */
export function Evidence({ title, items }: { title: ReactNode; items: Item[] }): ReactNode {
  const rest = items.slice(SHOWN_AT_FIRST);
  return (
    <div className="space-y-3 px-5 py-4">
      <h3 className="text-muted">{title}</h3>
      <Items items={items.slice(0, SHOWN_AT_FIRST)} />
      {rest.length > 0 && (
        <details>
          <summary className="text-accent">{rest.length} more</summary>
          <div className="mt-3">
            <Items items={rest} />
          </div>
        </details>
      )}
    </div>
  );
}

function Items({ items }: { items: Item[] }): ReactNode {
  return (
    <ul className="space-y-2">
      {items.map(({ label, detail, file }, at) => (
        <li key={at}>
          {detail !== file && (
            <p className="mb-1 flex flex-wrap items-baseline justify-between gap-x-4">
              {label && <span className="min-w-0 font-medium">{revealControls(label)}</span>}
              <span className="text-muted min-w-0 font-mono text-xs">{revealControls(file)}</span>
            </p>
          )}
          <code className="bg-well block rounded-md px-3 py-1.5 font-mono text-[13px] whitespace-pre-wrap">
            {revealControls(detail)}
          </code>
        </li>
      ))}
    </ul>
  );
}
