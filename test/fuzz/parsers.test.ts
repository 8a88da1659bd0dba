import { CacheError, matchGlob, runToEnd } from '@ebbcache/commands';
import { applySettings, DEFAULT_SETTINGS, formatByteSize, parseByteSize } from '@ebbcache/store';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseBackends } from '../../apps/server/src/cli/parse-backends';
import { parseDirectives } from '../../apps/server/src/import-config/directive';
import { patchOf, translate } from '../../apps/server/src/import-config/translate';
import { machine } from '../../packages/store/test/support/embedded';
import { fuzz } from './fuzz';

/** Text made of pieces that mean something to a parser, and some that do not. */
const textOf = (...pieces: string[]) =>
  fc
    .array(
      fc.oneof({ weight: 9, arbitrary: fc.constantFrom(...pieces) }, fc.string({ unit: 'binary', maxLength: 2 })),
      { maxLength: 12 },
    )
    .map((parts) => parts.join(''));

/** Undefined for a refusal that is meant for the user. Any other error fails the test. */
function unlessRefused<T>(parse: () => T): T | undefined {
  try {
    return parse();
  } catch (error) {
    if (error instanceof CacheError && error.code === 'BAD_USER_INPUT') return undefined;
    throw error;
  }
}

test('sizes', () =>
  fuzz(textOf('0', '1', '9999999999', '.', ',', ' ', '-', 'e', 'k', 'KiB', 'gb', 'tb', 'b'), (text) => {
    const bytes = unlessRefused(() => parseByteSize(text));
    if (bytes === undefined) return;
    expect([Number.isSafeInteger(bytes), bytes > 0]).toEqual([true, /[1-9]/.test(text)]);
    expect(parseByteSize(formatByteSize(bytes))).toBe(bytes);
  }));

test('globs', () => {
  const text = textOf('*', '?', '[', ']', '^', '-', '\\', 'a', '😀');
  return fuzz(fc.tuple(text, text), ([pattern, key]) => {
    const isMatch = runToEnd(matchGlob(pattern, key));
    // Whatever a pattern matches, it matches behind a star, and every key matches itself once escaped.
    if (isMatch) expect(runToEnd(matchGlob(`*${pattern}`, `x${key}`))).toBe(true);
    expect(runToEnd(matchGlob(key.replace(/[*?[\\]/g, '\\$&'), key))).toBe(true);
  });
});

test('cursors', async () => {
  const { store } = await machine().open();
  store.set('text', 'é😀'.repeat(10));
  store.push('list', 'left', ['a', 'b']);
  const reader = store.run('keyEvents', {});
  const real = Buffer.from(runToEnd(reader.next()).cursor, 'base64url').toString();
  const plain = textOf('slot:', '0', '3', '99999999999', '-', ':', '.', ...real.split(/\b/), real);
  await fuzz(
    fc.oneof(
      plain,
      plain.map((text) => Buffer.from(text).toString('base64url')),
    ),
    async (cursor) => {
      expect(['list', 'text']).toEqual(
        expect.arrayContaining(unlessRefused(() => store.scan('*', 10, cursor).keys.map(({ key }) => key)) ?? []),
      );
      expect('é😀'.repeat(10).endsWith(unlessRefused(() => store.peek('text', 10, cursor)?.value) ?? '')).toBe(true);
      expect(unlessRefused(() => store.peek('list', 10, cursor)?.members)?.length ?? 0).toBeLessThanOrEqual(2);
      const resumed = unlessRefused(() => store.run('keyEvents', { after: cursor }));
      expect(resumed ? runToEnd(resumed.next()).events : []).toEqual([]);
      resumed?.close();
    },
  );
});

test('redis.conf', () => {
  const name = fc.constantFrom(
    'maxmemory',
    'MAXMEMORY-policy',
    'maxmemory-samples',
    'hz',
    'save',
    'appendonly',
    'appendfsync',
    'activedefrag',
    'lfu-log-factor',
    'proto-max-bulk-len',
    '#',
    '__proto__',
    '"hz"',
  );
  const rest = textOf(
    ' ',
    '\t',
    '"',
    "'",
    '\\',
    '\\x4',
    '#',
    '1',
    '900',
    '-',
    'gb',
    'yes',
    'no',
    'allkeys-lru',
    'always',
  );
  const lines = fc.array(
    fc.tuple(name, rest, fc.constantFrom('\n', '\r\n')).map(([a, b, end]) => `${a} ${b}${end}`),
    { maxLength: 3 },
  );
  return fuzz(lines, (parts) => {
    let patch: ReturnType<typeof patchOf>;
    try {
      patch = patchOf(translate([...parseDirectives('redis.conf', parts.join(''))], false));
    } catch (error) {
      expect((error as Error).message).toMatch(/^redis\.conf:\d+: [^\p{Cc}]+$/u);
      return;
    }
    expect(() => applySettings(DEFAULT_SETTINGS, patch)).not.toThrow();
  });
});

test('backends, whose refusals never hold the password', () => {
  const noise = textOf('%', '/', '?', '#', '@', ':', ',', '=', ' ', '[', 'x');
  return fuzz(fc.tuple(noise, noise), ([before, after]) => {
    try {
      parseBackends(`big=redis://user:${before}sesame${after}@127.0.0.1:6379`);
    } catch (error) {
      expect(error).toMatchObject({ code: 'BAD_USER_INPUT', message: expect.not.stringContaining('sesame') });
    }
  });
});
