import { afterEach } from 'vitest';
import { enginesUnderTest } from './harness';
import { checkInvariants } from './invariants';

// The runner loads this before each test file, so that no test can forget it.
afterEach(() => {
  for (const engine of enginesUnderTest.splice(0)) checkInvariants(engine);
});
