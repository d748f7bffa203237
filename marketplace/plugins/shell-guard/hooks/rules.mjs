import { spawnSync } from "node:child_process";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { parseCommands, SHELLS } from "./shell.mjs";

/** @typedef {{ tool_name?: string, tool_input?: Record<string, unknown>, cwd?: string }} Call */
/** @typedef {{ decision: "deny" | "ask", reason: string }} Finding */
/** @typedef {import("./shell.mjs").Command} Command */

const SECRET =
  /(^|\/)(\.env(\*|\.[\w.*-]+)?|\.netrc|\.pgpass|\.git-credentials|\.aws\/(credentials|\*)|\.ssh\/(id_[\w*-]+|\*))$/i;
const DISK = /^\/dev\/(r?disk|[shv]d[a-z]|xvd|nvme|mmcblk|mapper\/)/;
const TEMPLATE = /\.(example|sample|template|dist)$/i;
const READERS = new Set("cat tac less more head tail bat nl grep rg sed awk base64 xxd od strings curl scp".split(" "));
const TAKES_PATTERN = new Set(["grep", "rg", "sed", "awk"]);
const INTERPRETERS = new Set([...SHELLS, "python", "python3", "node", "perl", "ruby"]);
const SHARED_BRANCH = /^\+?(.*:)?(refs\/heads\/)?(main|master|trunk)$/;

/** @type {(reason: string) => Finding} */
const deny = (reason) => ({ decision: "deny", reason });
/** @type {(reason: string) => Finding} */
const ask = (reason) => ({ decision: "ask", reason });
/** @type {(path: string) => boolean} */
const isSecret = (path) => SECRET.test(path) && !TEMPLATE.test(path);
/** @type {(args: string[]) => string[]} */
const operands = (args) => args.filter((arg) => !arg.startsWith("-"));
/** @type {(args: string[], letter: string, long: string) => boolean} */
const hasFlag = (args, letter, long) =>
  args.some((arg) => arg === long || (/^-\w+$/.test(arg) && arg.includes(letter)));

/**
 * The strongest objection to a tool call, if there is one.
 * @param {Call} call
 * @returns {Finding | undefined}
 */
export function judge({ tool_name: tool, tool_input: input = {}, cwd = process.cwd() }) {
  const path = input.file_path ?? input.path;
  if (typeof path === "string" && isSecret(path)) return tool === "Write" ? secretOverwrite(path) : secretRead(path);
  if (typeof input.command !== "string") return undefined;

  let folder = cwd;
  /** @type {string[]} */
  const outerFolders = [];
  const findings = parseCommands(input.command).flatMap((command) => {
    if (command.program === "cd") folder = absolute(folder, operands(command.args)[0] ?? "~");
    if (command.program === "(") outerFolders.push(folder);
    if (command.program === ")") folder = outerFolders.pop() ?? folder;
    return [
      removal(command, folder, cwd),
      disks(command),
      git(command, folder),
      secrets(command),
      download(command),
    ].flatMap((found) => found ?? []);
  });
  return findings.find(({ decision }) => decision === "deny") ?? findings[0];
}

/** @type {(folder: string, path: string) => string} */
function absolute(folder, path) {
  const fromHome = path.replace(/^(~|\$HOME|\$\{HOME\})(?=\/|$)/, homedir());
  return resolve(folder, fromHome.replace(/^(\$PWD|\$\{PWD\}|\$\(pwd\)|`pwd`)(?=\/|$)/, "."));
}

/** @type {(command: Command, folder: string, project: string) => Finding | undefined} */
function removal({ program, args }, folder, project) {
  if (program !== "rm" || !(hasFlag(args, "r", "--recursive") || hasFlag(args, "R", "--recursive"))) return undefined;
  const targets = operands(args).map((target) => absolute(folder, target.replace(/(^|\/)\*$/, "$1.")));
  const vital = targets.find(
    (target) => target === homedir() || /^\/[^/]*$/.test(target) || `${project}/`.startsWith(`${target}/`),
  );
  if (vital) return deny(`This would delete all of ${vital}. Name the files or folders that should go.`);
  if (targets.some((target) => target.endsWith("/.git"))) return deny("This would delete the repository's history.");
  const unset = operands(args).find((target) => /^\$\{?\w+\}?\/\*?$/.test(target));
  return unset ? ask(`If the variable in ${unset} is empty, this deletes from the root of the disk.`) : undefined;
}

/** @type {(command: Command) => Finding | undefined} */
function disks({ program, args, outputs }) {
  const erases =
    program.startsWith("mkfs") ||
    outputs.some((path) => DISK.test(path)) ||
    (program === "diskutil" && /^(erase|zero|partition|reformat)/i.test(args[0] ?? "")) ||
    (program === "dd" && args.some((arg) => /^of=\/dev\/(?!null|std|zero)/.test(arg)));
  return erases ? deny("This would overwrite a disk.") : undefined;
}

/** @type {(command: Command, folder: string) => Finding | undefined} */
function git({ program, args }, folder) {
  if (program !== "git") return undefined;
  const at = args.findIndex((arg, index) => !arg.startsWith("-") && !/^-[Cc]$/.test(args[index - 1] ?? ""));
  const [action, rest] = [args[at], args.slice(at + 1)];
  if (action === "push") return push(rest, args[0] === "-C" ? absolute(folder, args[1] ?? "") : folder);
  const discards =
    (action === "reset" && rest.includes("--hard")) ||
    (action === "clean" && hasFlag(rest, "f", "--force") && !hasFlag(rest, "n", "--dry-run")) ||
    ((action === "checkout" || action === "restore") && rest.includes(".") && !rest.includes("--staged")) ||
    (action === "stash" && (rest[0] === "drop" || rest[0] === "clear"));
  return discards ? ask(`git ${action} throws away work that is not committed.`) : undefined;
}

/** @type {(args: string[], folder: string) => Finding | undefined} */
function push(args, folder) {
  const branches = operands(args).slice(1);
  const forced =
    hasFlag(args, "f", "--force") || args.includes("--mirror") || branches.some((branch) => branch.startsWith("+"));
  const leased = args.some((arg) => arg.startsWith("--force-with-lease"));
  const deletes = hasFlag(args, "d", "--delete") || branches.some((branch) => branch.startsWith(":"));
  /** @type {(branch: string) => boolean} */
  const isShared = (branch) => SHARED_BRANCH.test(/^\+?HEAD$/.test(branch) ? currentBranch(folder) : branch);
  if ((forced || leased || deletes) && (branches.length > 0 ? branches : ["HEAD"]).some(isShared)) {
    return deny("This would rewrite or delete a shared branch. Push to a branch of your own, or use git revert.");
  }
  return forced
    ? ask("A forced push can overwrite other people's commits; --force-with-lease checks first.")
    : undefined;
}

/** @type {(folder: string) => string} */
function currentBranch(folder) {
  return spawnSync("git", ["-C", folder, "branch", "--show-current"], { encoding: "utf8" }).stdout?.trim() ?? "";
}

/** @type {(command: Command) => Finding | undefined} */
function secrets({ program, args, inputs, outputs }) {
  // A number after an option, as in `grep -A 3`, is that option's value and not the pattern.
  const words = operands(args.filter((arg, at) => !(/^\d+$/.test(arg) && /^-[ABCm]$/.test(args[at - 1] ?? ""))));
  const files = READERS.has(program) ? words.slice(Number(TAKES_PATTERN.has(program))) : [];
  const secret = [...files, ...inputs].map((file) => file.replace(/^(\w+=)?@/, "")).find(isSecret);
  if (secret) return secretRead(secret);
  const overwritten = [...outputs, ...(program === "cp" || program === "mv" ? words.slice(-1) : [])].find(isSecret);
  return overwritten ? secretOverwrite(overwritten) : undefined;
}

/** @type {(path: string) => Finding} */
function secretOverwrite(path) {
  return ask(`This overwrites ${path}, which holds secrets.`);
}

/** @type {(path: string) => Finding} */
function secretRead(path) {
  return deny(`${path} holds secrets, which would end up in the conversation. Ask the user for what you need from it.`);
}

/** @type {(command: Command) => Finding | undefined} */
function download({ program, args, pipedFrom }) {
  const runsInput = SHELLS.has(program) ? !args.includes("-c") : args.every((arg) => arg === "-");
  const piped =
    INTERPRETERS.has(program) && runsInput && pipedFrom.some((source) => source === "curl" || source === "wget");
  const substituted = SHELLS.has(program) && args.some((arg) => /^[$<]\((curl|wget) /.test(arg));
  return piped || substituted
    ? ask("This runs a download that nobody has read. Save it to a file and look at it first.")
    : undefined;
}
