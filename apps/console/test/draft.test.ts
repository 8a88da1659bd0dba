import { expect, test } from 'vitest';
import { ApiError } from '../src/api/api-error';
import { changedTexts, configInput, type Definition, problemFrom, settingTexts } from '../src/settings/draft';

const plain = { help: '', group: '', defaultValue: '', min: null, max: null, unit: null, choices: null };
const DEFINITIONS: Definition[] = [
  { ...plain, name: 'policy', label: 'Policy', kind: 'CHOICE' },
  { ...plain, name: 'maxmemory', label: 'Memory limit', kind: 'BYTES' },
  { ...plain, name: 'samples', label: 'Samples', kind: 'INTEGER', min: 1, max: 64 },
];

test('only what differs from the saved settings counts as a change', () => {
  const saved = settingTexts(DEFINITIONS, { policy: 'ALLKEYS_LRU', maxmemory: 1024 ** 2, samples: 5 });
  expect(saved).toEqual({ policy: 'ALLKEYS_LRU', maxmemory: '1 MB', samples: '5' });
  expect(changedTexts(saved, { maxmemory: ' 1 MB ', samples: '6' })).toEqual({ samples: '6' });
});

test('a default size is written like a stored one', () => {
  expect(settingTexts(DEFINITIONS, { maxmemory: '256mb' }).maxmemory).toBe('256 MB');
});

test('sizes are sent as typed, integers as numbers, and nothing else at all', () => {
  expect(configInput(DEFINITIONS, { maxmemory: '1.5 GB', samples: ' 10' })).toStrictEqual({
    config: { maxmemory: '1.5 GB', samples: 10 },
  });
});

test('an emptied size is left for the server to refuse, and never becomes 0', () => {
  expect(configInput(DEFINITIONS, { maxmemory: '' })).toEqual({ config: { maxmemory: '' } });
});

test.each(['', '0', '65', '1.5', '1e1', '0x10', 'five'])('"%s" is refused as an integer from 1 to 64', (samples) => {
  expect(configInput(DEFINITIONS, { samples })).toEqual({
    problem: { setting: 'samples', message: 'Samples must be a whole number from 1 to 64.' },
  });
});

test('a switch reads the same from a stored value and from a default, and is sent as a boolean', () => {
  const switches: Definition[] = [{ ...plain, name: 'activeDefrag', label: 'Defragment', kind: 'BOOLEAN' }];
  const texts = [true, 'true', false, 'false'].map((activeDefrag) => settingTexts(switches, { activeDefrag }));
  expect(texts.map(({ activeDefrag }) => activeDefrag)).toEqual(['on', 'on', 'off', 'off']);
  expect(configInput(switches, { activeDefrag: 'off' })).toEqual({ config: { activeDefrag: false } });
});

test("a refusal keeps the setting's name only where no field stands for it", () => {
  const refusalOf = (setting: string): ApiError => new ApiError(`${setting}: 0 is out of range.`, { setting });
  expect(problemFrom(DEFINITIONS, refusalOf('samples'))).toEqual({ setting: 'samples', message: '0 is out of range.' });
  expect(problemFrom(DEFINITIONS, refusalOf('hz'))).toEqual({ message: 'hz: 0 is out of range.' });
});
