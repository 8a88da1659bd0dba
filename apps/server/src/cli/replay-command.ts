import { badInput } from '@ebbcache/commands';
import { entryCostBytes } from '@ebbcache/engine';
import {
  applySettings,
  DEFAULT_SETTINGS,
  formatByteSize,
  type NamespaceSettings,
  parseByteSize,
  SETTINGS,
  type SettingName,
} from '@ebbcache/store';
import { Command } from 'commander';
import { withProgressBar } from '../progress';
import { replay } from '../replay/replay';
import { jsonReport, textReport } from '../replay/report';
import { readTrace } from '../replay/trace';
import { asArgumentParser, wholeNumber } from './options';

/** A comma that is not between digits, or is followed by a number too long to be a fraction or a group of three. */
const SIZE_SEPARATOR = /(?<!\d),|,(?!\d{1,3}(?!\d))/;

type Policy = NamespaceSettings['policy'];

interface ReplayOptions {
  policy?: Policy[];
  /** Bytes. */
  maxmemory: number[];
  /** Bytes. */
  valueSize: number;
  samples: number;
  /** Requests a second. */
  rate: number;
  seed: number;
  json?: true;
}

export function replayCommand(): Command {
  const { policy, samples } = SETTINGS;
  return new Command('replay')
    .description('play a trace through the engine, and print the hit rate of each policy')
    .argument('<trace>', 'a file with one key a line, plain or gzip')
    .option(
      '--policy <names>',
      `one or more eviction policies, separated by commas, or "all" (default: ${policy.default})`,
      addPolicies,
    )
    .requiredOption('--maxmemory <sizes>', 'one or more memory limits, separated by commas, such as 64mb,1gb', addSizes)
    .option('--value-size <size>', 'the size of each value', asArgumentParser(parseValueSize), 100)
    .option(
      '--samples <count>',
      'keys compared for each eviction',
      wholeNumber(samples.min, samples.max ?? Number.MAX_SAFE_INTEGER),
      samples.default,
    )
    .option('--rate <count>', 'requests in each second of simulated time, for LFU decay', wholeNumber(1, 1e9), 1000)
    .option('--seed <number>', 'the same seed gives the same result', wholeNumber(0, 2 ** 32 - 1), 1)
    .option('--json', 'print JSON in place of a table')
    .addHelpText('after', `\nPolicies: ${Object.keys(policy.choices).join(', ')}.`)
    .action(runReplay);
}

async function runReplay(trace: string, options: ReplayOptions): Promise<void> {
  const { policy: policies = [DEFAULT_SETTINGS.policy], maxmemory: sizes, samples, valueSize, seed } = options;
  const tooSmall = sizes.find((maxmemory) => maxmemory > 0 && entryCostBytes(1, valueSize) > maxmemory);
  if (tooSmall) {
    throw new Error(`No key with a value of ${valueSize} bytes fits in --maxmemory ${formatByteSize(tooSmall)}.`);
  }
  const candidates = sizes.flatMap((maxmemory) =>
    policies.map((policy) => ({ ...DEFAULT_SETTINGS, policy, maxmemory, samples })),
  );
  const conditions = { valueBytes: valueSize, traceRequestsPerSecond: options.rate, seed };
  const results = await withProgressBar((onProgress) => replay(readTrace(trace, onProgress), candidates, conditions));
  console.log((options.json ? jsonReport : textReport)({ trace, ...conditions, results }));
}

function addPolicies(text: string, earlier: Policy[] = []): Policy[] {
  const names = text.trim().toLowerCase() === 'all' ? Object.keys(SETTINGS.policy.choices) : text.split(',');
  return [...new Set([...earlier, ...names.map((name) => readSetting('policy', name))])];
}

/** The comma of 1,5gb stays in the size, whose parser refuses it. */
function addSizes(text: string, earlier: number[] = []): number[] {
  return [...new Set([...earlier, ...text.split(SIZE_SEPARATOR).map((size) => readSetting('maxmemory', size))])];
}

function readSetting<Name extends SettingName>(name: Name, text: string): NamespaceSettings[Name] {
  return asArgumentParser((value) => applySettings(DEFAULT_SETTINGS, { [name]: value })[name])(text);
}

function parseValueSize(text: string): number {
  const bytes = parseByteSize(text);
  const { maxEntrySize } = DEFAULT_SETTINGS;
  if (bytes > maxEntrySize) throw badInput(`It must be ${formatByteSize(maxEntrySize)} or less.`);
  return bytes;
}
