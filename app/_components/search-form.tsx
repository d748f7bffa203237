import { Search } from "lucide-react";
import type { ReactNode } from "react";

interface Props {
  q?: string;
  placeholder?: string;
  /** Filters that a new search keeps. */
  keep?: Record<string, string | undefined>;
}

export function SearchForm({ q, placeholder = "Search plugins, skills and commands", keep = {} }: Props): ReactNode {
  return (
    <search>
      <form
        action="/search"
        className="card focus-within:border-accent focus-within:ring-accent/25 flex items-center gap-3 py-1.5 pr-1.5 pl-4 focus-within:ring-3"
      >
        <Search aria-hidden size={18} className="text-muted shrink-0" />
        <input
          type="search"
          name="q"
          aria-label="Search plugins"
          defaultValue={q}
          placeholder={placeholder}
          maxLength={500}
          autoComplete="off"
          className="placeholder:text-muted min-w-0 grow py-1.5 text-base outline-none"
        />
        {Object.entries(keep).map(
          ([name, value]) => value && <input key={name} type="hidden" name={name} value={value} />,
        )}
        <button
          type="submit"
          className="bg-accent text-page shrink-0 cursor-pointer rounded-lg px-4 py-2 text-sm font-medium"
        >
          Search
        </button>
      </form>
    </search>
  );
}
