import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { Ajv2020, type SchemaObject } from "ajv/dist/2020.js";
import standaloneCode from "ajv/dist/standalone/index.js";

const SCHEMAS = "public/schemas";
const VALIDATORS = {
  validateMarketplace: "marketplace.json#/$defs/header",
  validateEntry: "marketplace.json#/$defs/entry",
  validateManifest: "plugin.json",
  validateSuperqode: "superqode.json",
  validateHook: "hook.json",
  validateInstallSpec: "release.json#/$defs/installSpec",
  validateProjectFile: "project.json",
  validatePolicy: "policy.json",
  validateLockfile: "lockfile.json",
  validateLockedPackages: "lockfile.json#/$defs/packages",
  validatePersonalFile: "personal.json",
};

/** Compiling schemas takes longer than most commands do, so it is done once, here. */
export function compileValidators(): void {
  const schemas = readdirSync(SCHEMAS).map((name): SchemaObject =>
    JSON.parse(readFileSync(`${SCHEMAS}/${name}`, "utf8")),
  );
  const ajv = new Ajv2020({
    schemas,
    allErrors: true,
    verbose: true,
    strictTypes: false,
    allowUnionTypes: true,
    code: { source: true, esm: true },
  });
  writeFileSync("lib/format/json/validators.js", standaloneCode(ajv, VALIDATORS));
}
