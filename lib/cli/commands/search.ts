import { summarizeRuns } from "../../format/capability-wording.ts";
import type { SearchResult } from "../../format/reports.ts";
import { plural, truncate } from "../../format/text.ts";
import { present, type CommonOptions } from "../command.ts";
import { openClient } from "../open-client.ts";
import { bold, dim, type Line } from "../terminal.ts";

export async function search(words: string[], options: CommonOptions & { page: number }): Promise<void> {
  const query = new URLSearchParams({ q: words.join(" "), page: String(options.page) });
  const result = await openClient(options).call<SearchResult>("GET", `/plugins?${query.toString()}`);
  const width = (process.stdout.columns || 120) - 3;
  present(options, result, ({ plugins, total, next }): Line[] => {
    const [first] = plugins;
    if (!first)
      return [
        total > 0 ? "That page is past the last one." : "No plugin matches. Try fewer words, or add a marketplace.",
      ];
    return [
      ...plugins.flatMap(({ id, version, trust, foreignOwner, deprecated, description, runs }) => [
        [
          bold(id),
          ` ${version} `,
          dim(
            [trust, foreignOwner && `files from ${foreignOwner}`, deprecated && "deprecated", ...summarizeRuns(runs)]
              .filter(Boolean)
              .join(" · "),
          ),
        ],
        ...(description ? [`  ${truncate(description, width)}`] : []),
      ]),
      "",
      `${plural(total, "plugin")}${next ? `; --page ${options.page + 1} has more` : ""}. To install one: plugport install ${first.id}`,
    ];
  });
}
