import { mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
export const DIST = join(root, 'apps/server/dist');

const ENTRY_POINTS = {
  main: 'apps/server/src/main.ts',
  'database-worker': 'packages/control/src/database/worker.ts',
};

/** @type {import('esbuild').BuildOptions} */
export const BUNDLE_OPTIONS = {
  absWorkingDir: root,
  entryPoints: ENTRY_POINTS,
  outdir: DIST,
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  define: { 'process.env.NODE_ENV': '"production"' },
  external: ['libsql', 'pg-native'],
  // Bundled CommonJS modules call `require` for Node's built-ins.
  banner: {
    js: "import { createRequire as createBundleRequire } from 'node:module'; const require = createBundleRequire(import.meta.url);",
  },
  write: false,
  logLevel: 'warning',
};

/**
 * Swaps files in whole, entry points last, so that a server which starts meanwhile finds a bundle that runs.
 * @param {import('esbuild').OutputFile[]} files
 */
export function writeBundle(files) {
  const isEntry = ({ path }) => basename(path, '.js') in ENTRY_POINTS;
  mkdirSync(DIST, { recursive: true });
  for (const { path, contents } of files.toSorted((a, b) => isEntry(a) - isEntry(b))) {
    const draft = `${path}.${process.pid}.tmp`;
    writeFileSync(draft, contents);
    renameSync(draft, path);
  }

  const current = new Set(files.map(({ path }) => basename(path)));
  for (const name of readdirSync(DIST)) {
    if (name.endsWith('.js') && !current.has(name)) rmSync(join(DIST, name), { force: true });
  }
}
