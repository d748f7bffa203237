"use client";

import { Check, Copy } from "lucide-react";
import { useState, type ReactNode } from "react";

const CONFIRM_MS = 1500;

export function CopyButton({ text, what }: { text: string; what: string }): ReactNode {
  const [copied, setCopied] = useState(false);
  async function copy(button: HTMLElement): Promise<void> {
    // The clipboard is open only to https and localhost; elsewhere, selecting the text is the most we can do.
    if (!window.isSecureContext) return getSelection()?.selectAllChildren(button.previousElementSibling ?? button);
    await navigator.clipboard.writeText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), CONFIRM_MS);
  }
  return (
    <button
      type="button"
      aria-label={copied ? "Copied" : `Copy ${what}`}
      onClick={(event) => void copy(event.currentTarget)}
      className="text-muted hover:text-ink shrink-0 cursor-pointer rounded p-1.5"
    >
      {copied ? <Check aria-hidden size={15} className="text-accent" /> : <Copy aria-hidden size={15} />}
    </button>
  );
}
