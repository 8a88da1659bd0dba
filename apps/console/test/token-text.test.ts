import { expect, test } from 'vitest';
import { tokenFromFragment, tokenFromPaste } from '../src/session/token-text';

test.each(['s3cret', '  s3cret\n', 'Bearer s3cret', ' bearer   s3cret ', 'http://127.0.0.1:4000/#token=s3cret'])(
  'finds the token in the paste %j',
  (pasted) => {
    expect(tokenFromPaste(pasted)).toBe('s3cret');
  },
);

test.each([
  ['#token=a%2Bb%2F%3D', 'a+b/='],
  ['#token=a+b/=', 'a+b/='],
  ['#token=100%', '100%'],
  ['#token=', ''],
  ['#settings', undefined],
  ['', undefined],
])('reads the fragment %j', (fragment, token) => {
  expect(tokenFromFragment(fragment)).toBe(token);
});
