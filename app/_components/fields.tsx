import type { ComponentProps, ReactNode } from "react";

interface Labelled {
  label: string;
  /** In a table's row, the column's heading says it for the eye. */
  hidesLabel?: boolean;
}

export function Field({
  label,
  hidesLabel,
  note,
  ...input
}: Labelled & { note?: string } & ComponentProps<"input">): ReactNode {
  return (
    <label className="block min-w-40 grow text-sm">
      <span className={hidesLabel ? "sr-only" : "mb-1 block font-medium"}>
        {label} {note && <span className="text-muted font-normal">{note}</span>}
      </span>
      <input {...input} className="input w-full" />
    </label>
  );
}

export function Choice({
  label,
  hidesLabel,
  options,
  ...select
}: Labelled & { options: [value: string, text: string][] } & ComponentProps<"select">): ReactNode {
  return (
    <label className="block text-sm">
      <span className={hidesLabel ? "sr-only" : "mb-1 block font-medium"}>{label}</span>
      <select {...select} className="input">
        {options.map(([value, text]) => (
          <option key={value} value={value}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}
