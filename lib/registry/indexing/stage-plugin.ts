import type { StagedPlugin } from "../../../db/schema.ts";
import type { ReadPlugin } from "../../format/plugin/read-folder.ts";
import { formatSource, githubHttpsUrl, isOnDisk, type Source } from "../../format/source.ts";
import { truncate } from "../../format/text.ts";
import type { ContentWriter } from "../content/store-content.ts";

/** Where files were read: a source, and its commit or npm version. */
export interface Whence {
  source: Source;
  pin: string | null;
  credentialed: boolean;
}

const LONGEST_COMPONENT_TEXT = 4000;

/** Stores a plugin's content, where nobody can see it yet, and returns what publishing it takes. */
export async function stagePlugin(writer: ContentWriter, read: ReadPlugin, whence: Whence): Promise<StagedPlugin> {
  await writer.add(read);
  const { folder } = read;
  const { name, release, declaredVersion, listing, components } = read.plugin;
  const prompts = [...components.skills, ...components.commands, ...components.agents, ...components.tools];
  const names = [...prompts, ...components.mcpServers, ...components.lspServers].map((component) => component.name);
  const searchText = {
    name,
    keywords: [...listing.keywords, listing.category ?? ""].join(" "),
    description: listing.description,
    components: `${names.join(" ")} ${truncate(prompts.map(({ description }) => description).join(" "), LONGEST_COMPONENT_TEXT)}`,
  };
  // A copy, because a string cut from a file's text would keep the whole text alive.
  return structuredClone({
    name,
    release,
    declaredVersion,
    listing,
    folder,
    searchText,
    origin: originOf(whence, folder),
  });
}

function originOf({ source, pin, credentialed }: Whence, folder: string): StagedPlugin["origin"] {
  if (source.kind === "npm") return { credentialed, commit: null, source: formatSource({ ...source, ref: pin }) };
  if (source.kind !== "git" || isOnDisk(source)) return { credentialed, commit: pin, source: null };
  // A public repository's ssh address would ask everyone for a key.
  const url = (credentialed ? null : githubHttpsUrl(source.url)) ?? source.url;
  return { credentialed, commit: pin, source: formatSource({ ...source, url, ref: pin, folder }) };
}
