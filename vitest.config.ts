import { defineConfig } from 'vitest/config';

// It imports JSON without an attribute, which Node refuses.
const server = { deps: { inline: ['@actions/workflow-parser'] } };

export default defineConfig({
  test: {
    globalSetup: ['test/support/global-setup.ts'],
    maxWorkers: 2,
    projects: [
      {
        test: {
          name: 'unit',
          server,
          include: ['test/**/*.test.ts'],
          exclude: ['test/e2e/**', 'test/windows/**'],
          testTimeout: 60_000,
        },
      },
      { test: { name: 'e2e', server, include: ['test/e2e/**/*.test.ts'], testTimeout: 600_000, hookTimeout: 600_000 } },
    ],
  },
});
