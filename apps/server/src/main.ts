import { readFileSync } from 'node:fs';
import { Command } from 'commander';
import { demoCommand } from './cli/demo-command';
import { importConfigCommand } from './cli/import-config-command';
import { replayCommand } from './cli/replay-command';
import { serveCommand } from './cli/serve-command';
import { PATHS } from './paths';

const { version, description } = JSON.parse(readFileSync(PATHS.packageFile, 'utf8'));

const program = new Command('ebbcache').description(description).version(version);
program.addCommand(serveCommand());
program.addCommand(demoCommand());
program.addCommand(replayCommand());
program.addCommand(importConfigCommand());

try {
  await program.parseAsync();
} catch (error) {
  const message = error instanceof Error ? error.message : String(error);
  console.error(`error: ${message.replace(/\s*\n\s*/g, ' ')}`);
  process.exit(1);
}
