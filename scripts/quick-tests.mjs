// Runs vitest without the slow projects, unless the caller names the files or the projects to run.
import { parseCLI } from 'vitest/node';

const args = ['run', ...process.argv.slice(2)];
const { filter, options } = parseCLI(['vitest', ...args]);
if (filter.length === 0 && !options.project) args.push('--project=!slow*');

process.argv.splice(2, Infinity, ...args);
await import('../node_modules/vitest/vitest.mjs');
