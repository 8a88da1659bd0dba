import { defineConfig } from 'vitest/config';

const TEN_MINUTES_MS = 600_000;

// Each check installs and builds from nothing, so they are kept out of `npm test`.
export default defineConfig({
  test: {
    include: ['test/install/*.check.ts'],
    fileParallelism: false,
    // The checkout's own install has just filled npm's cache.
    env: { npm_config_prefer_offline: 'true' },
    testTimeout: TEN_MINUTES_MS,
    hookTimeout: TEN_MINUTES_MS,
  },
});
