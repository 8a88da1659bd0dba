import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { BUNDLE_OPTIONS, DIST, writeBundle } from '../../scripts/server-bundle.mjs';
import { thirdPartyNotices } from '../../scripts/third-party-notices.mjs';

const { outputFiles } = await build(BUNDLE_OPTIONS).catch((error) => {
  // esbuild has already printed the errors that it found in the source.
  if (error.errors) process.exit(1);
  throw error;
});
writeBundle(outputFiles);
writeFileSync(join(DIST, 'THIRD-PARTY-NOTICES.txt'), thirdPartyNotices());
