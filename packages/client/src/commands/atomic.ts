import { AtomicError, EbbcacheError } from '../errors.js';
import { type Answer, errorOf } from '../requests/answer.js';
import { aliasOf } from '../requests/document.js';
import type { Requests } from '../requests/requests.js';
import type { AtomicSteps } from './methods.js';
import { isMutation, type Step } from './step.js';
import { STEPS, wrapSteps } from './steps.js';

type Build = (steps: AtomicSteps) => readonly Step[];

const isWrite = ({ name }: Step): boolean => isMutation(name);
const refusal = (message: string) => new EbbcacheError('BAD_USER_INPUT', message);

export async function runAtomically(requests: Requests, build: Build): Promise<unknown[]> {
  const steps = stepsOf(build);
  if (steps.length === 0) return [];
  return resultsOf(steps, await requests.atomic(steps, steps.some(isWrite)));
}

/** A step that is made and not returned would be a write that silently never happens. */
function stepsOf(build: Build): readonly Step[] {
  const made = new Set<Step>();
  const steps = build(
    wrapSteps(STEPS, (make) => {
      const step = make();
      made.add(step);
      return step;
    }),
  );
  if (Array.isArray(steps) && steps.every((step) => made.has(step)) && new Set(steps).size === made.size) return steps;
  throw refusal('The function for atomic must return an array of all the steps that it made, and nothing else.');
}

function resultsOf(steps: readonly Step[], answer: Answer): unknown[] {
  const { data, errors = [] } = answer;
  if (!data) throw errorOf(errors[0], answer, steps.some(isWrite));
  const outcomes = steps.map((step, index): AtomicError['outcomes'][number] => {
    const error = errors.find(({ path }) => path?.[0] === aliasOf(index));
    return error ? { error: errorOf(error, answer, isWrite(step)) } : { value: step.read(data[aliasOf(index)]) };
  });
  const index = outcomes.findIndex(({ error }) => error);
  const cause = outcomes[index]?.error;
  if (!cause) return outcomes.map(({ value }) => value);
  const mayHaveApplied = outcomes.some(({ error }, at) => error?.mayHaveApplied ?? isWrite(steps[at]));
  const message = `Step ${index} (${steps[index].name}) failed, and undid no other: ${cause.message}`;
  throw new AtomicError(message, cause, outcomes, mayHaveApplied);
}
