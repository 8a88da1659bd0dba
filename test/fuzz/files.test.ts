import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Engine, seededRandom } from '@ebbcache/engine';
import { DEFAULT_SETTINGS } from '@ebbcache/store';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { withShorthand } from '../../packages/commands/test/support/shorthand';
import {
  FILE_HEADER_BYTES,
  frameBytesOf,
  sealFrame,
  UnreadableFile,
} from '../../packages/store/src/persistence/format';
import { loadFile } from '../../packages/store/src/persistence/load-file';
import { REPOSITORY, scratchDirectory } from '../support/process';
import { fuzz } from './fuzz';

const scratch = scratchDirectory();
afterAll(scratch.remove);

/** Every key with what it holds. Undefined if the file is refused in words meant for the operator. */
async function load(bytes: Buffer): Promise<string | undefined> {
  const path = join(scratch.path, 'file');
  writeFileSync(path, bytes);
  const engine = withShorthand(
    new Engine({
      settings: DEFAULT_SETTINGS,
      clock: { nowMs: () => 0, monotonicMs: () => 0 },
      random: seededRandom(1),
    }),
  );
  try {
    await loadFile(path, engine.records, {});
    const keys = engine.scan('*', 10_000).keys.map(({ key }) => key);
    return JSON.stringify(keys.sort().map((key) => engine.peek(key, 10_000)));
  } catch (error) {
    if (error instanceof UnreadableFile) return undefined;
    throw error;
  } finally {
    engine.flush();
    expect(engine.stats()).toMatchObject({ usedMemory: 0, reservedMemory: 0 });
  }
}

function framesOf(file: Buffer): [start: number, end: number][] {
  const frames: [number, number][] = [];
  for (let start = FILE_HEADER_BYTES; start < file.length; start = frames[frames.length - 1][1]) {
    frames.push([start, start + (frameBytesOf(file.subarray(start)) as number)]);
  }
  return frames;
}

test.each(['keys.snapshot', 'keys.aof'])(
  'a damaged %s is refused, or gives a state that it really had',
  async (name) => {
    const file = readFileSync(join(REPOSITORY, 'test/fixtures/format-1', name));
    const states = new Set([undefined, await load(file.subarray(0, FILE_HEADER_BYTES))]);
    for (const [, end] of framesOf(file)) states.add(await load(file.subarray(0, end)));
    const splice = fc.tuple(
      fc.nat(file.length),
      fc.oneof(fc.nat(16), fc.nat(file.length)),
      fc.uint8Array({ maxLength: 16 }),
    );
    await fuzz(
      splice,
      async ([start, removed, inserted]) => {
        expect(states).toContain(
          await load(Buffer.concat([file.subarray(0, start), inserted, file.subarray(start + removed)])),
        );
      },
      300,
    );
  },
);

test.each(['keys.snapshot', 'keys.aof'])(
  'a %s with wrong records under right checksums is refused, or can be read',
  async (name) => {
    const file = readFileSync(join(REPOSITORY, 'test/fixtures/format-1', name));
    const change = fc.tuple(fc.constantFrom(...framesOf(file)), fc.nat(), fc.oneof(fc.nat(8), fc.nat(255)));
    await fuzz(
      change,
      async ([[start, end], place, byte]) => {
        const changed = Buffer.from(file);
        changed[start + (place % (end - start))] = byte;
        sealFrame(changed.subarray(start, end));
        expect(['string', 'undefined']).toContain(typeof (await load(changed)));
      },
      500,
    );
  },
);
