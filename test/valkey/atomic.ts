import fc from 'fast-check';
import type { Redis } from 'iovalkey';
import type { TestServer } from '../support/server';
import type { Part, Step } from './command';

type PartStep = Step & { part: Part };

async function onEbbcache(server: TestServer, operation: string, parts: Part[]): Promise<unknown> {
  const pieces = parts.map(({ document }, index) => {
    const [, definitions, field] = /^\w+ \((.*?)\) \{(.*)\}$/s.exec(document.replace(/\$\w+/g, `$&_${index}`)) ?? [];
    return { definitions, field: `f${index}: ${field}` };
  });
  const variables = parts.flatMap(({ args }, index) =>
    Object.entries(args).map(([name, value]) => [`${name}_${index}`, value]),
  );
  const { data, errors = [] } = await server.send(
    `${operation} (${pieces.map(({ definitions }) => definitions)}) @atomic { ${pieces.map(({ field }) => field)} }`,
    Object.fromEntries(variables),
  );
  if (!data) return { error: errors[0].extensions?.code };
  return parts.map(({ normalise }, index) => {
    const error = errors.find(({ path }) => path?.[0] === `f${index}`);
    return error ? { error: error.extensions?.code } : normalise(data[`f${index}`]);
  });
}

/** The steps get a client that queues their commands in a MULTI, and answers each after the EXEC. */
async function onValkey(client: Redis, steps: Step[]): Promise<unknown> {
  const multi = client.multi();
  const waiting: { resolve(reply: unknown): void; reject(error: Error): void }[] = [];
  const queue =
    (method: string | symbol) =>
    (...args: unknown[]) => {
      Reflect.apply(Reflect.get(multi, method), multi, args);
      return new Promise((resolve, reject) => waiting.push({ resolve, reject }));
    };
  const answers = steps.map((step) => step.onValkey(new Proxy(client, { get: (_, method) => queue(method) })));
  for (const [index, [error, reply]] of ((await multi.exec()) ?? []).entries()) {
    if (error) waiting[index].reject(error);
    else waiting[index].resolve(reply);
  }
  return Promise.all(answers);
}

/** A few of the steps as one atomic operation, which on Valkey is a MULTI. */
export function atomicOf(anyStep: fc.Arbitrary<Step>, operation: 'query' | 'mutation'): fc.Arbitrary<Step> {
  const anyPart = anyStep.filter((step): step is PartStep => step.part?.document.startsWith(operation) === true);
  return fc.array(anyPart, { minLength: 1, maxLength: 6 }).map((steps) => ({
    label: `atomic ${steps.map(({ label }) => label).join('; ')}`,
    countsDifferently: steps.some((step) => step.countsOnValkeyOnly || step.countsDifferently),
    onEbbcache: (server) =>
      onEbbcache(
        server,
        operation,
        steps.map(({ part }) => part),
      ),
    onValkey: async (client) =>
      steps.some(({ part }) => part.isBad) ? { error: 'BAD_USER_INPUT' } : onValkey(client, steps),
  }));
}
