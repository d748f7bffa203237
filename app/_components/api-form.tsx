"use client";

import { useRouter } from "next/navigation";
import { useState, type ReactNode } from "react";
import type { Job } from "../../lib/format/reports.ts";
import { callApi, untilEnded } from "../_lib/call-api.ts";
import { useAction } from "../_lib/use-action.ts";
import { ActionStatus } from "./action-status.tsx";
import { Copyable } from "./command-line.tsx";

interface Props {
  method?: "POST" | "PATCH" | "DELETE";
  /** Under /api/v1. */
  path: string;
  /** Sent along with the fields. */
  values?: Record<string, unknown>;
  /** The name under which the secret in the page's fragment is sent. */
  secretAs?: string;
  submit: string;
  look?: "primary" | "plain" | "danger";
  /** Fields stand above one another, not in a row. */
  isStacked?: boolean;
  /** A question to ask first. */
  confirm?: string;
  /** It answers with a job, which is waited for. */
  isJob?: boolean;
  /** The answer's fields to show, this once, each with its label. */
  reveal?: Record<string, string>;
  /** Said after a success that the page would not show. */
  done?: string;
  /** Where to go afterwards; `answer` is the answer's own `url`, and `{name}` its name. By default the page is read again. */
  next?: string;
  children?: ReactNode;
}

/** Every change on the site is one of these: a form whose fields go to the API as JSON. */
export function ApiForm(props: Props): ReactNode {
  const { method = "POST", path, values, secretAs, submit, look = "plain", isStacked, reveal = {}, next } = props;
  const router = useRouter();
  const action = useAction();
  const [answer, setAnswer] = useState<Record<string, unknown> | null>(null);

  function send(form: HTMLFormElement): void {
    if (props.confirm && !window.confirm(props.confirm)) return;
    const secret = secretAs && location.hash.length > 1 && { [secretAs]: location.hash.slice(1) };
    const body = method === "DELETE" ? undefined : { ...values, ...fieldsOf(form), ...secret };
    setAnswer(null);
    action.run(async (onProgress) => {
      const given = await callApi<Job & Record<string, unknown>>(method, path, body);
      if (props.isJob)
        await untilEnded(given, onProgress).catch((error: unknown) => (router.refresh(), Promise.reject(error)));
      // Replacing the page also takes a link's secret out of the history.
      if (next)
        return location.replace(next === "answer" ? String(given.url) : next.replace("{name}", String(given.name)));
      if (method === "POST") form.reset();
      setAnswer(given);
      router.refresh();
    });
  }

  return (
    <form
      method="post"
      onSubmit={(event) => (event.preventDefault(), send(event.currentTarget))}
      className={isStacked ? "grid gap-4" : "flex flex-wrap items-end gap-x-3 gap-y-2"}
    >
      {props.children}
      <button type="submit" disabled={!action.isReady} data-look={look} className="button">
        {submit}
      </button>
      <ActionStatus {...action} />
      {answer && props.done && <output className="text-accent basis-full text-sm">{props.done}</output>}
      {answer &&
        Object.entries(reveal).map(([name, label]) => (
          <output key={name} aria-label={label} className="block min-w-0 basis-full space-y-1 text-left text-sm">
            <span className="text-muted block">{label}</span>
            <Copyable text={String(answer[name])} />
          </output>
        ))}
    </form>
  );
}

/** Checkboxes of one name give a list, as does a field with `data-words`. An empty choice gives null. */
function fieldsOf(form: HTMLFormElement): Record<string, unknown> {
  const data = new FormData(form);
  function valueOf({ name, type, value, dataset }: HTMLInputElement | HTMLSelectElement): unknown {
    if (type === "checkbox") return data.getAll(name);
    if (type === "number") return Number(value);
    if (dataset.words) return value.match(/[^\s,]+/g) ?? [];
    return type === "select-one" ? value || null : value;
  }
  const fields = form.querySelectorAll<HTMLInputElement | HTMLSelectElement>("[name]");
  return Object.fromEntries(Array.from(fields, (field) => [field.name, valueOf(field)]));
}
