import { expect, test } from 'vitest';
import { INSPECTION_STEPS, STEPS } from '../src/commands/steps.js';
import type { Step } from '../src/types.js';

// Options with no default would count as an argument by position, and go unchecked.
test.each(Object.entries({ ...STEPS, ...INSPECTION_STEPS }))('%s has no options within its length', (_name, step) => {
  const make = step as (...args: unknown[]) => Step;
  const { args } = make(...Array(make.length).fill({ spread: true }), { min: 0 });
  expect(args).not.toHaveProperty('spread');
});
