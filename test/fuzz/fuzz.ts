import fc from 'fast-check';

/** A short run with a fixed seed. FUZZ_SEED and FUZZ_FACTOR make it another, or a longer one. */
export function fuzz<T>(
  inputs: fc.Arbitrary<T>,
  check: (input: T) => void | Promise<void>,
  runs = 2000,
): Promise<void> {
  const { FUZZ_SEED = '1', FUZZ_FACTOR = '1' } = process.env;
  const property = fc.asyncProperty(inputs, async (input) => check(input));
  return fc.assert(property, { seed: Number(FUZZ_SEED), numRuns: runs * Number(FUZZ_FACTOR) });
}
