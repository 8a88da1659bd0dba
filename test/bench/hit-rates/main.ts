import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command } from 'commander';
import { REPOSITORY } from '../../support/process';
import { type Cell, heldOutTraces, readCells, readKeys } from './cells';
import { costReport, prefixReport } from './derived';
import { measureEngine } from './on-engine';
import { measureValkey, type ValkeyCell } from './on-valkey';
import { chart, report, whatIfReport } from './report';
import { whatIfErrors } from './what-if';

const WHAT_IF_FROM_KEYS = 10_000;

async function policyReport(folder: string, cells: Cell[], valkeyResults: string): Promise<string> {
  if (!existsSync(valkeyResults)) writeFileSync(valkeyResults, JSON.stringify(await measureValkey(folder, cells)));
  const valkey: ValkeyCell[] = JSON.parse(readFileSync(valkeyResults, 'utf8'));
  const heldOutCells = cells.filter(({ trace }) => heldOutTraces(cells).includes(trace));
  const figures = {
    cells,
    valkey,
    lru: await measureEngine(folder, cells, 'ALLKEYS_LRU', 1000),
    lfu: await measureEngine(folder, cells, 'ALLKEYS_LFU', 1000),
    adaptive: await measureEngine(folder, cells, 'ALLKEYS_ADAPTIVE', 1000),
    smallLru: await measureEngine(folder, heldOutCells, 'ALLKEYS_LRU', 100),
    smallAdaptive: await measureEngine(folder, heldOutCells, 'ALLKEYS_ADAPTIVE', 100),
  };
  writeFileSync(join(REPOSITORY, 'docs/images/hit-rates.svg'), chart(figures));
  return report(figures);
}

async function accuracyReport(folder: string, cells: Cell[]): Promise<string> {
  const errors: number[] = [];
  for (const { trace, capacity } of cells.filter((cell) => cell.capacity >= WHAT_IF_FROM_KEYS)) {
    errors.push(...(await whatIfErrors(await readKeys(folder, trace), capacity, 1)));
  }
  return whatIfReport(errors);
}

async function run(folder: string, { valkeyResults }: { valkeyResults?: string }): Promise<void> {
  const cells = readCells(folder);
  const heldOut = heldOutTraces(cells);
  const tunedOn = [...new Set(cells.map(({ trace }) => trace))].filter((trace) => !heldOut.includes(trace));
  console.log(`Held out:\n\n${await costReport(folder, heldOut)}`);
  console.log(await prefixReport(folder, heldOut));
  console.log(`\nTuned on:\n\n${await costReport(folder, tunedOn)}`);
  if (valkeyResults === undefined) return;
  console.log(await policyReport(folder, cells, valkeyResults));
  console.log(await accuracyReport(folder, cells));
}

await new Command('npm run bench:hit-rates --')
  .description("compare the policies and a real Valkey on traces, and redraw the manual's chart")
  .argument('<folder>', 'holds the traces, and reference.csv, which lists the sizes')
  .option(
    '--valkey-results <file>',
    "where Valkey's figures, which take 25 minutes, are kept for later runs. Without it, only costs and prefixes are measured",
  )
  .action(run)
  .parseAsync();
