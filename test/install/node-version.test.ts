import { expect, test } from 'vitest';
import { runCommand } from '../support/process';

/** Runs `ebbcache --help` in a Node that claims to be the given version. */
function helpUnder(version: string) {
  const disguise = `Object.defineProperty(process.versions, 'node', { value: '${version}' })`;
  return runCommand(['--help'], { NODE_OPTIONS: `--import "data:text/javascript,${disguise}"` });
}

test.each(['18.20.8', '20.18.3'])('Node %s is refused in one line', async (version) => {
  expect(await helpUnder(version)).toEqual({
    code: 1,
    stdout: '',
    stderr: `ebbcache needs Node.js 20.19 or newer, and this is ${version}.\n`,
  });
});

test.each(['20.19.0', '22.1.0'])('Node %s is accepted', async (version) => {
  expect(await helpUnder(version)).toMatchObject({ code: 0, stdout: expect.stringContaining('serve') });
});
