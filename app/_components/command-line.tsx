import type { ReactNode } from "react";
import { CopyButton } from "./copy-button.tsx";

export function CommandLine({ command }: { command: string }): ReactNode {
  return <Copyable text={command} prompt="$" what="the command" />;
}

export function Copyable({ text, prompt, what = "it" }: { text: string; prompt?: string; what?: string }): ReactNode {
  return (
    <span className="bg-well flex items-start gap-2 rounded-lg py-1 pr-1 pl-3 font-mono text-[13px]">
      {prompt && (
        <span aria-hidden className="text-muted py-[3px] select-none">
          {prompt}
        </span>
      )}
      <code className="min-w-0 grow py-[3px] wrap-anywhere">{text}</code>
      <CopyButton text={text} what={what} />
    </span>
  );
}
