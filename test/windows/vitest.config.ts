import { defineConfig } from 'vitest/config';

// From the repository's root, on Windows or under Wine: npx vitest run --config test/windows/vitest.config.ts
export default defineConfig({
  test: {
    globalSetup: ['test/support/global-setup.ts'],
    include: ['test/windows/*.windows.ts'],
    testTimeout: 900_000,
    hookTimeout: 900_000,
  },
});
