import { spawnSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';

const prismaCli = createRequire(import.meta.url).resolve('prisma/build/index.js');

for (const path of ['../prisma/schema.prisma', '../prisma/postgresql/schema.prisma']) {
  const schema = fileURLToPath(new URL(path, import.meta.url));
  const { status } = spawnSync(process.execPath, [prismaCli, 'generate', '--schema', schema, '--no-hints'], {
    stdio: 'inherit',
    env: {
      ...process.env,
      // `generate` never runs the native schema engine, but downloads it unless this names a file that exists.
      PRISMA_SCHEMA_ENGINE_BINARY: process.execPath,
      CHECKPOINT_DISABLE: '1',
    },
  });
  if (status !== 0) process.exit(status ?? 1);
}
