import type { ReactNode } from "react";
import { CopyButton } from "./copy-button.tsx";

/** Several lines are copied together. */
export function CommandLine({ command }: { command: string }): ReactNode {
  return <Copyable text={command} hasPrompt what={command.includes("\n") ? "the commands" : "the command"} />;
}

export function Copyable({
  text,
  hasPrompt,
  what = "it",
}: {
  text: string;
  hasPrompt?: boolean;
  what?: string;
}): ReactNode {
  return (
    <span className="bg-well flex items-start gap-2 rounded-lg py-1 pr-1 pl-3 font-mono text-[13px]">
      <code className="min-w-0 grow py-[3px] wrap-anywhere">
        {text.split("\n").map((line, at) => (
          <span
            key={at}
            className={
              hasPrompt
                ? "before:text-muted relative block pl-4 before:absolute before:left-0 before:content-['$'_/_'']"
                : "block"
            }
          >
            {line}
          </span>
        ))}
      </code>
      <CopyButton text={text} what={what} />
    </span>
  );
}
