import { defineConfig } from 'vitest/config';

// The first run makes the suite's images.
export default defineConfig({ test: { hookTimeout: 600_000, testTimeout: 120_000 } });
