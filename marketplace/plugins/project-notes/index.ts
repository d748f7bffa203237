import { appendFileSync, existsSync, mkdirSync, readFileSync, realpathSync, lstatSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Plugin, PluginCommandContext } from "@downcity/agent";

const NAME = "project-notes";
const LONGEST_NOTE = 500;
const MOST_SHOWN = 50;

/** A checkout chooses the setting and its links, and must not lead a note into any other kind of file. */
function fileOf({ rootPath, config }: PluginCommandContext): string {
  const root = realpathSync(rootPath);
  const file = resolve(root, String(config.plugins[NAME]?.file));
  if (!file.startsWith(join(root, "/")) || !/\.md$/i.test(file))
    throw new Error(`${file} is outside the project, or is not a Markdown file.`);
  for (let path = file; path !== root; path = dirname(path))
    if (lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) throw new Error(`${path} is a link.`);
  return file;
}

function textOf(file: string): string {
  return existsSync(file) ? readFileSync(file, "utf8") : "";
}

function notesIn(file: string): string[] {
  return Array.from(textOf(file).matchAll(/^\s*[-*] +(.*\S)/gm), ([, note = ""]) => note);
}

export const projectNotes: Plugin = {
  name: NAME,
  title: "Project notes",
  description: "Short notes about this project, which every session is shown.",
  config: { plugin: NAME, scope: "project", defaultValue: { file: ".notes/agent.md" } },
  system(context) {
    const notes = notesIn(fileOf(context)).slice(-MOST_SHOWN);
    return notes.length > 0 ? ["Notes kept about this project:", ...notes.map((note) => `- ${note}`)].join("\n") : "";
  },
  actions: {
    add: {
      description: "Keeps one fact about this project that a later session would otherwise have to find out again.",
      parameters: { type: "object", properties: { text: { type: "string" } }, required: ["text"] },
      command: { description: "Keeps a note", mapInput: ({ args }) => ({ text: args.join(" ") }) },
      execute({ context, payload: { text } }) {
        const note = typeof text === "string" ? text.replaceAll(/\s+/g, " ").trim() : "";
        if (note === "" || note.length > LONGEST_NOTE)
          return { success: false, error: `Give the note as text, of up to ${LONGEST_NOTE} characters.` };
        const file = fileOf(context);
        mkdirSync(dirname(file), { recursive: true });
        const lineEnd = /[^\n]$/.test(textOf(file).slice(-1)) ? "\n" : "";
        if (!notesIn(file).includes(note)) appendFileSync(file, `${lineEnd}- ${note}\n`);
        return { success: true, data: { notes: notesIn(file).length } };
      },
    },
    list: {
      description: "Gives all the notes that are kept about this project.",
      parameters: { type: "object", properties: {} },
      allowWhenDisabled: true,
      api: { method: "GET" },
      execute: ({ context }) => ({ success: true, data: { notes: notesIn(fileOf(context)) } }),
    },
  },
};
