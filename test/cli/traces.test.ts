import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { entryCostBytes } from '@ebbcache/engine';
import { DEFAULT_SETTINGS } from '@ebbcache/store';
import { afterAll, describe, expect, test } from 'vitest';
import type { Report } from '../../apps/server/src/replay/report';
import { readCells } from '../bench/hit-rates/cells';
import { runCommand, scratchDirectory } from '../support/process';
import { generateTraces } from './generated-traces';

const MAX_GAP_POINTS = 0.5;
/** The traces' keys have 1 to 6 digits, and with this value they all round up to one block size. */
const VALUE_BYTES = 100;
const KEY_COST_BYTES = entryCostBytes(1, VALUE_BYTES);

const scratch = scratchDirectory();
afterAll(scratch.remove);

/** The public traces keep their own terms, so they are in no clone. Whoever has them can name their folder. */
const publicFolder = process.env.EBB_TEST_TRACES;
const SOURCES = [
  { name: 'generated', folder: scratch.path, cells: generateTraces(scratch.path) },
  ...(publicFolder ? [{ name: 'public', folder: publicFolder, cells: readCells(publicFolder) }] : []),
];

describe.each(SOURCES)('$name traces', ({ folder, cells }) => {
  test('each has three reference cells, and its keys all cost the same', () => {
    const files = readdirSync(folder).filter((name) => name.endsWith('.txt.gz'));
    expect(cells).not.toEqual([]);
    expect(cells.map(({ trace }) => `${trace}.txt.gz`).sort()).toEqual(
      files.flatMap((name) => [name, name, name]).sort(),
    );
    expect(entryCostBytes(6, VALUE_BYTES)).toBe(KEY_COST_BYTES);
  });

  test.concurrent.for(cells)(
    'ALLKEYS_LRU is close to exact LRU on $trace with $capacity keys',
    async (cell, { annotate }) => {
      const { code, stdout, stderr } = await runCommand([
        'replay',
        join(folder, `${cell.trace}.txt.gz`),
        '--policy=ALLKEYS_LRU',
        `--maxmemory=${cell.capacity * KEY_COST_BYTES}`,
        `--value-size=${VALUE_BYTES}`,
        '--json',
      ]);
      expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
      const [result] = (JSON.parse(stdout) as Report).results;
      const gapPoints = (cell.exactLruHitRate - result.hitRate) * 100;
      await annotate(`${gapPoints.toFixed(3)} points below exact LRU`);

      expect(result).toMatchObject({
        samples: DEFAULT_SETTINGS.samples,
        requests: cell.requests,
        residentKeys: cell.capacity,
        evictions: result.misses - cell.capacity,
        refusedWrites: 0,
      });
      expect(gapPoints).toBeLessThanOrEqual(MAX_GAP_POINTS);
    },
  );
});
