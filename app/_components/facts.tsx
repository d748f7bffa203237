import type { ReactNode } from "react";
import { revealControls } from "../../lib/format/text.ts";

/** Leaves out the facts that have no value. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }): ReactNode {
  return (
    <dl className="space-y-3 text-sm">
      {Object.entries(facts).map(
        ([name, value]) =>
          value && (
            <div key={name}>
              <dt className="eyebrow">{name}</dt>
              <dd className="mt-0.5">{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

export function Literal({ text }: { text: string }): ReactNode {
  return <code className="font-mono text-xs break-all">{revealControls(text)}</code>;
}

const DATE = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeZone: "UTC" });

export function Day({ time }: { time: string }): ReactNode {
  return (
    <time dateTime={time} title={time}>
      {DATE.format(new Date(time))}
    </time>
  );
}

const MOMENT = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short", timeZone: "UTC" });

export function Moment({ time }: { time: string }): ReactNode {
  return <time dateTime={time}>{MOMENT.format(new Date(time))} UTC</time>;
}
