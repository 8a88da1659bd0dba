import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { Command } from 'commander';
import { databaseOptions } from '../serve/database-options';
import { dataDirOption } from './options';
import { readDatabaseUrl } from './secret-settings';

export function moveSettingsCommand(): Command {
  return new Command('move-settings')
    .description("move a stopped server's settings, API keys and history to the empty database at EBB_DATABASE_URL")
    .addOption(dataDirOption("the server's data directory"))
    .action(async ({ dataDir }: { dataDir: string }) => {
      if (!existsSync(dataDir)) throw new Error(`There is no data directory ${resolve(dataDir)}.`);
      const { postgres, ...sqlite } = databaseOptions(dataDir, readDatabaseUrl());
      if (!postgres) throw new Error('Set EBB_DATABASE_URL to the PostgreSQL database to move to.');
      const { moveToPostgres } = await import('@ebbcache/control');
      const { rowCounts, keptAs } = await moveToPostgres({ ...sqlite, postgres });
      console.log(
        [
          `Moved to PostgreSQL: namespaces ${rowCounts.namespace}, API keys ${rowCounts.apiKey}, history points ${rowCounts.historyPoint}.`,
          `The SQLite file is kept as ${keptAs}.`,
          `The embedded namespaces stay in this data directory, which is the node ${postgres.nodeId}.`,
          'Start the server with the same EBB_DATABASE_URL, and with its admin token in EBB_ADMIN_TOKEN.',
        ].join('\n'),
      );
    });
}
