import { expect, test } from 'vitest';
import { decodeBase64 } from '../src';

const hexOf = (text: string) => decodeBase64(text, 'value').toString('hex');

test.each([
  ['', ''],
  [' \n', ''],
  ['/w==', 'ff'],
  ['_w', 'ff'],
  ['+/8=', 'fbff'],
  ['-_8', 'fbff'],
  [' \tAAEC\r\n/w==\n ', '000102ff'],
  ['AA\nEC\nAAEC\n', '000102000102'],
  ['/w\n==', 'ff'],
])('%j is base64', (text, hex) => expect(hexOf(text)).toBe(hex));

test.each([
  'hello world',
  'AA\tEC',
  '/w ==',
  '=',
  '==',
  'AAEC=',
  '/w===',
  '/w==/w==',
  'A',
  'AAEC\nA',
  'AAECA==',
  'data:,AA',
])('%j is not', (text) => expect(() => hexOf(text)).toThrow('not base64'));

test('megabytes of whitespace or padding are no harder than digits', () => {
  for (const filler of ' \n=') expect(() => hexOf(`A${filler.repeat(2_000_000)}!`)).toThrow('not base64');
  expect(decodeBase64('A\n'.repeat(2_000_000), 'value')).toHaveLength(1_500_000);
});
