// validators.js is compiled by Ajv from public/schemas when the project is built.
import type { InstallSpec } from "../model.ts";
import type { LockedPackages, Lockfile, PersonalFile, PolicyFile, ProjectFile } from "../stored.ts";
import type { Validator } from "./schema-problems.ts";

export const validateMarketplace: Validator;
export const validateEntry: Validator;
export const validateManifest: Validator;
export const validateSuperqode: Validator;
export const validateHook: Validator;
export const validateInstallSpec: Validator<InstallSpec>;
export const validateProjectFile: Validator<ProjectFile>;
export const validateLockfile: Validator<Lockfile>;
export const validateLockedPackages: Validator<LockedPackages>;
export const validatePersonalFile: Validator<PersonalFile>;
export const validatePolicy: Validator<PolicyFile>;
