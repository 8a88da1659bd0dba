import { expect, test } from 'vitest';
import { readBytes } from '../src/format/bytes';
import { prettyJson } from '../src/format/json';

const MB = 1024 ** 2;

test('a typed size is read as the server reads it', () => {
  expect(['1.5 MB', '2m', '3kib', '0', '1,5gb', '-1', ''].map(readBytes)).toEqual([
    1.5 * MB,
    2e6,
    3072,
    0,
    undefined,
    undefined,
    undefined,
  ]);
});

test('JSON is indented with its text unchanged, and deep nesting stays small', () => {
  expect(prettyJson('{"a":[1.10,"x,\\":{"],"b":{}}')).toBe('{\n  "a": [\n    1.10,\n    "x,\\":{"\n  ],\n  "b": {}\n}');
  expect(['{"a":', '12', 'text'].map(prettyJson)).toEqual([undefined, undefined, undefined]);
  expect(prettyJson('['.repeat(2000) + ']'.repeat(2000))?.length).toBeLessThan(200_000);
});
