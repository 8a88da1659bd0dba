import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command } from 'commander';
import { REPOSITORY } from '../../support/process';
import { readCells, readKeys } from './cells';
import { measureEngine } from './on-engine';
import { measureValkey, type ValkeyCell } from './on-valkey';
import { chart, report, whatIfReport } from './report';
import { whatIfErrors } from './what-if';

const WHAT_IF_FROM_KEYS = 10_000;

async function run(folder: string, { valkeyResults }: { valkeyResults: string }): Promise<void> {
  const cells = readCells(folder);
  if (!existsSync(valkeyResults)) writeFileSync(valkeyResults, JSON.stringify(await measureValkey(folder, cells)));
  const valkey: ValkeyCell[] = JSON.parse(readFileSync(valkeyResults, 'utf8'));
  const figures = {
    cells,
    valkey,
    lru: await measureEngine(folder, cells, 'ALLKEYS_LRU', 1000),
    lfu: await measureEngine(folder, cells, 'ALLKEYS_LFU', 1000),
    adaptive: await measureEngine(folder, cells, 'ALLKEYS_ADAPTIVE', 1000),
    smallLru: await measureEngine(folder, cells, 'ALLKEYS_LRU', 100),
    smallAdaptive: await measureEngine(folder, cells, 'ALLKEYS_ADAPTIVE', 100),
  };
  writeFileSync(join(REPOSITORY, 'docs/images/hit-rates.svg'), chart(figures));
  console.log(report(figures));
  const errors: number[] = [];
  for (const { trace, capacity } of cells.filter((cell) => cell.capacity >= WHAT_IF_FROM_KEYS)) {
    errors.push(...(await whatIfErrors(await readKeys(folder, trace), capacity, 1)));
  }
  console.log(whatIfReport(errors));
}

await new Command('npm run bench:hit-rates --')
  .description("compare the policies and a real Valkey on traces, and redraw the manual's chart")
  .argument('<folder>', 'holds the traces, and reference.csv, which lists the sizes')
  .requiredOption('--valkey-results <file>', "where Valkey's figures, which take 25 minutes, are kept for later runs")
  .action(run)
  .parseAsync();
