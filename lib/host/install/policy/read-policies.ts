import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { formatPlace, InputError } from "../../../format/diagnostics.ts";
import { errorCode, errorMessage, isPlugportError, PlugportError } from "../../../format/errors.ts";
import { isObject, JsonNode } from "../../../format/json/json-node.ts";
import { parseJson } from "../../../format/json/parse-json.ts";
import { schemaProblems } from "../../../format/json/schema-problems.ts";
import { validatePolicy } from "../../../format/json/validators.js";
import type { PolicyFile } from "../../../format/stored.ts";
import { readIfThere } from "../disk.ts";
import type { State } from "../state/state.ts";
import { registryKey } from "./standings.ts";

/** Each must hold by itself, which is why none can loosen another. */
export interface Policy extends PolicyFile {
  file: string;
  registries: string[];
}

const SYSTEM_POLICY = "/etc/plugport/policy.json";

/** PLUGPORT_POLICY adds a file, and never takes the system's place. */
export function policyFiles(): string[] {
  const added = process.env.PLUGPORT_POLICY?.trim();
  return [SYSTEM_POLICY, ...(added ? [resolve(added)] : [])];
}

/** Throws if one cannot be read, since it may forbid anything. One that names no registry takes those of the one before. */
export function readPolicies(project: State | null): Policy[] {
  const policies: Policy[] = [];
  function add(file: string, read: () => JsonNode | null): void {
    try {
      const node = read();
      if (node) policies.push(policyOf(file, node, policies.at(-1)?.registries ?? []));
    } catch (error) {
      if (!isPlugportError(error) && !errorCode(error)) throw error;
      const where = error instanceof InputError ? formatPlace(error.place) : file;
      const hint = isPlugportError(error) ? error.hint : "Make it a file that every user may read.";
      const why = isPlugportError(error) ? errorMessage(error) : `It cannot be opened (${errorCode(error)}).`;
      throw new PlugportError("invalid-policy", `The policy in ${where} cannot be read. ${why}`, hint);
    }
  }
  for (const file of policyFiles())
    add(file, () => {
      const bytes = file === SYSTEM_POLICY ? readIfThere(file) : readFileSync(file);
      return bytes && parseJson(bytes, file);
    });
  if (project) add(project.files.wanted, () => projectPolicy(project));
  return policies;
}

/** A merge conflict or a slip in the key must not pass for a project with no policy. */
function projectPolicy({ projectFile, bytes: { wanted }, files, damage }: State): JsonNode | null {
  if (!wanted) return null;
  if (projectFile.policy !== undefined) return parseJson(wanted, files.wanted).get("policy");
  const fault = damage.find(
    ({ file, id, hint }) =>
      file === "wanted" && id === null && (hint.includes('"policy"') || wanted.includes('"policy"')),
  );
  if (fault) throw new PlugportError(fault.code, fault.message, fault.hint);
  return null;
}

function policyOf(file: string, node: JsonNode, inherited: string[]): Policy {
  const value = tidied(node.value);
  const [problem] = schemaProblems(validatePolicy, new JsonNode(value, node.origin, node.path));
  if (problem || !validatePolicy(value))
    throw new InputError("invalid-policy", problem?.message ?? "", problem?.hint ?? "", problem?.place ?? node.place);
  const { minimumTrust = "community", allowed = [], required = [] } = value;
  const registries = value.registries?.map(registryKey) ?? inherited;
  const namesIds = [...allowed, ...required].some((pattern) => !pattern.startsWith("direct/"));
  if (registries.length === 0 && (namesIds || minimumTrust !== "community"))
    throw new InputError(
      "invalid-policy",
      "It names no registry, and any registry can serve any id at any trust level.",
      'Add "registries" with the address of each whose word counts.',
      node.place,
    );
  return { ...value, file, registries };
}

/** Letter case and stray spaces mean nothing in any of its values. */
function tidied(value: unknown): unknown {
  if (typeof value === "string") return value.trim().toLowerCase();
  if (Array.isArray(value)) return value.map(tidied);
  return isObject(value) ? Object.fromEntries(Object.entries(value).map(([key, each]) => [key, tidied(each)])) : value;
}
