import { defineConfig } from 'vitest/config';

const TIMEOUT_MS = 8 * 60_000;

// Each check installs and builds from nothing, so they are kept out of `npm test`.
export default defineConfig({
  test: {
    include: ['test/install/*.check.ts'],
    fileParallelism: false,
    // The checkout's own install has just filled npm's cache.
    env: { npm_config_prefer_offline: 'true' },
    testTimeout: TIMEOUT_MS,
    hookTimeout: TIMEOUT_MS,
  },
});
