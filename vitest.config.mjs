import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["{app,db,lib,marketplace}/**/*.test.ts"],
    setupFiles: ["lib/testing/setup.ts"],
    testTimeout: 30_000,
    unstubEnvs: true,
  },
});
