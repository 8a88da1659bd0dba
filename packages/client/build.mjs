import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

rmSync(here('dist'), { recursive: true, force: true });
// graphql-ws is bundled, because installing it would also install graphql, which its client does not use.
await build({
  absWorkingDir: here('.'),
  entryPoints: ['client', 'client-node', 'adapters/keyv', 'adapters/yoga', 'adapters/apollo'].map(
    (name) => `src/${name}.ts`,
  ),
  outdir: 'dist',
  bundle: true,
  format: 'esm',
  target: 'es2022',
  external: ['ws'],
  logLevel: 'warning',
});
execFileSync(process.execPath, [here('../../node_modules/typescript/bin/tsc'), '-p', here('tsconfig.build.json')], {
  stdio: 'inherit',
});
