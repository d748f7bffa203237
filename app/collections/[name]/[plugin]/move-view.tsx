import type { ReactNode } from "react";
import { CAPABILITY_WORDING, groupCapabilities } from "../../../../lib/format/capability-wording.ts";
import type { ReviewedMove } from "../../../../lib/format/collections.ts";
import type { FileChange } from "../../../../lib/format/model.ts";
import { plural, revealControls } from "../../../../lib/format/text.ts";
import { Evidence } from "../../../_components/evidence.tsx";
import { Moment } from "../../../_components/facts.tsx";
import { Section } from "../../../_components/section.tsx";

const MOST_FILES = 1000;
const MOST_OPEN = 20;
const LINE_LOOKS: Record<string, string> = {
  "+": "bg-accent-soft",
  "-": "bg-danger-soft",
  "@": "text-muted",
  "\\": "text-muted",
};

export function MoveView({ move }: { move: ReviewedMove }): ReactNode {
  const { origin, from, to, seenAt, wasRejected, isCompared, capabilities, files } = move;
  const versions = to === null ? `${from} leaves` : from === null ? `${to} is new` : `${from} → ${to}`;
  return (
    <Section
      title={`${origin} ${versions}`}
      aside={
        to &&
        seenAt && (
          <a href={`/plugins/${origin}?version=${encodeURIComponent(to)}`} className="link">
            First seen <Moment time={seenAt} />
          </a>
        )
      }
    >
      <div className="card divide-line divide-y overflow-hidden text-sm">
        {wasRejected && <p className="text-caution px-5 py-4">This release was rejected before.</p>}
        {from !== null && !isCompared && (
          <p className="text-muted px-5 py-4">
            The files of {from} are no longer served, so all of this release is shown as new.
          </p>
        )}
        {(["added", "removed"] as const).flatMap((change) =>
          groupCapabilities(capabilities[change]).map(({ kind, items }) => {
            const { one, many, when } = CAPABILITY_WORDING[kind];
            const title = (
              <>
                <span className="text-caution font-semibold">
                  {plural(items.length, one, many)} {change}
                </span>{" "}
                · {when}
              </>
            );
            return <Evidence key={change + kind} title={title} items={items} />;
          }),
        )}
        {capabilities.added.length + capabilities.removed.length === 0 && (
          <p className="text-muted px-5 py-4">No hook, server or other capability is added or removed.</p>
        )}
        {files.slice(0, MOST_FILES).map((file, at) => (
          <FileView key={file.path} file={file} isOpen={at < MOST_OPEN && (isCompared || file.runs)} />
        ))}
        {files.length > MOST_FILES && (
          <p className="text-muted px-5 py-4">And {plural(files.length - MOST_FILES, "more file")}.</p>
        )}
      </div>
    </Section>
  );
}

function FileView({ file: { path, change, runs, patch }, isOpen }: { file: FileChange; isOpen: boolean }): ReactNode {
  return (
    <details open={isOpen}>
      <summary className="px-5 py-3">
        <span className="font-mono text-[13px] font-medium">{revealControls(path)}</span>{" "}
        <span className="text-muted">{change}</span>
        {runs && <span className="text-caution"> · bears on what runs</span>}
      </summary>
      {patch === null ? (
        <p className="text-muted px-5 pb-3">
          It is not text, or too much has changed to show. The release’s archive has it.
        </p>
      ) : (
        <pre className="pb-3 font-mono text-[13px] whitespace-pre-wrap">
          {patch.map((line, at) => (
            <span key={at} className={`block px-5 wrap-anywhere ${LINE_LOOKS[line.charAt(0)] ?? ""}`}>
              {revealControls(line.replace(/\r$/, ""))}
            </span>
          ))}
        </pre>
      )}
    </details>
  );
}
