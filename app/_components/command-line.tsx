import type { ReactNode } from "react";
import { CopyButton } from "./copy-button.tsx";

export function CommandLine({ command }: { command: string }): ReactNode {
  return (
    <div className="bg-well flex items-start gap-2 rounded-lg py-1 pr-1 pl-3 font-mono text-[13px]">
      <span aria-hidden className="text-muted py-[3px] select-none">
        $
      </span>
      <code className="min-w-0 grow py-[3px]">{command}</code>
      <CopyButton text={command} />
    </div>
  );
}
