import { defineConfig } from "@playwright/test";
import { launchOptions } from "./chromium";
import type { Options } from "./tests/support";

// Tests wait for conditions. The timeouts only end a test that would otherwise hang.
export default defineConfig<Options>({
  testDir: "tests",
  forbidOnly: true,
  workers: 1,
  timeout: 300_000,
  expect: { timeout: 60_000 },
  reporter: "list",
  use: { launchOptions, viewport: { width: 1360, height: 850 }, actionTimeout: 60_000 },
  projects: [
    { name: "server", use: { transport: "server" }, grepInvert: /@site/ },
    { name: "site", use: { transport: "site" }, grepInvert: /@server/ },
  ],
});
