import * as fc from "fast-check";
import { afterAll } from "vitest";
import { isolatedEnvironment, removeScratch } from "./scratch.ts";

fc.configureGlobal({ seed: 4680, numRuns: 300 });
const isolated = isolatedEnvironment();
for (const name of Object.keys(process.env)) delete process.env[name];
Object.assign(process.env, isolated);
afterAll(removeScratch);
