import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { assertBackendSettings, DEFAULT_SETTINGS, type NamespaceSettings, parseBackendUrl } from '../src';
import { SLOT_COUNT, slotOf, tagOfSlot } from '../src/valkey/transport/slots';

test('a URL gives every part of an address', () => {
  expect(parseBackendUrl('redis://cache.test')).toEqual({
    ...{ host: 'cache.test', port: 6379, isTls: false, ca: null, username: null, password: null },
    ...{ database: 0, readFrom: 'primary', seeds: [], sentinel: null, notifications: 'auto' },
  });
  expect(parseBackendUrl('valkeys://app:p%40ss%2C@[::1]:7000/3?readFrom=replicas&seed=b.test:1&seed=[::1]:2')).toEqual({
    ...{ host: '::1', port: 7000, isTls: true, ca: null, username: 'app', password: 'p@ss,', database: 3 },
    readFrom: 'replicas',
    notifications: 'auto',
    sentinel: null,
    seeds: [
      { host: 'b.test', port: 1 },
      { host: '::1', port: 2 },
    ],
  });
});

test('a URL names Sentinels by their group, and a plus in their password stays', () => {
  expect(parseBackendUrl('redis://:data@s.test/2?sentinel=my-cache&sentinelPassword=a+b%26=')).toMatchObject({
    ...{ host: 's.test', port: 26_379, password: 'data', database: 2 },
    sentinel: { name: 'my-cache', username: null, password: 'a+b&=' },
  });
});

test.each([
  ['redis://host?sentinelPassword=secret', 'needs sentinel=NAME'],
  ['redis://host?sentinel=a&sentinelPassword=x&secret', 'unknown option'],
  ['http://:secret@host', 'starts with redis://'],
  ['redis://:secret@host:99999', 'bad host or port'],
  ['redis://:secret@host:0', '1 to 65535'],
  ['redis:///0', 'names no host'],
  ['redis://user:1/secret@host', 'database number'],
  ['redis://user:1?secret@host', 'unknown option'],
  ['redis://user:1#secret@host', 'holds a #'],
  ['redis://:secret%@host', 'bad % escape'],
  ['redis://:secret@host?readFrom=any', 'primary or replicas'],
  ['redis://:secret@host?seed=other', 'HOST:PORT'],
  ['redis://:secret@host?ca=ca.pem', 'needs TLS'],
  ['rediss://:secret@host?ca=missing.pem', 'ENOENT'],
  [`rediss://:secret@host?ca=${fileURLToPath(new URL('../package.json', import.meta.url))}`, 'no PEM certificate'],
])('refusal %# names its cause, and not the password', (url, cause) => {
  expect(() => parseBackendUrl(url)).toThrow(cause);
  expect(() => parseBackendUrl(url)).not.toThrow('secret');
});

test.each<Partial<NamespaceSettings>>([
  { expiry: 'TIMER' },
  { expiry: 'LAZY' },
  { policy: 'ALLKEYS_ADAPTIVE' },
  { persistence: 'WARM_RESTART' },
  { persistence: 'AOF' },
])('no backend takes %o', (change) => {
  expect(() => assertBackendSettings({ ...DEFAULT_SETTINGS, persistence: 'NONE', ...change })).toThrow(
    expect.objectContaining({ code: 'UNSUPPORTED', details: { setting: Object.keys(change)[0] } }),
  );
});

test("each slot has a tag that keeps a lease in it, whatever braces the lease's key holds", () => {
  const slots = Array.from({ length: SLOT_COUNT }, (_, slot) => slot);
  expect(slots.map((slot) => slotOf(`lease:{${tagOfSlot(slot)}}{other}`))).toEqual(slots);
});
