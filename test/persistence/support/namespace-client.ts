import type { Answer, TestServer } from '../../support/server';

/** A GraphQL literal for data that has no enum in it. */
export function literal(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(literal).join(', ')}]`;
  if (typeof value === 'object' && value !== null) return `{ ${argumentList(value)} }`;
  return JSON.stringify(value);
}

function argumentList(args: object): string {
  return Object.entries(args)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}: ${literal(value)}`)
    .join(', ');
}

export type NamespaceClient = ReturnType<typeof clientOf>;

/** Sends one field at a time to one namespace. */
export function clientOf(server: TestServer, namespace: string) {
  const call = (field: string, args: object = {}, selection = ''): string =>
    `${field}(${argumentList({ [field.endsWith('Namespace') ? 'name' : 'namespace']: namespace, ...args })}) ${selection}`;
  const read = async (field: string, args?: object, selection?: string): Promise<Answer['data']> =>
    (await server.data(`{ ${call(field, args, selection)} }`))[field];
  const write = async (field: string, args?: object): Promise<Answer['data']> =>
    (await server.data(`mutation { ${call(field, args)} }`))[field];
  const configure = (config: object): Promise<Answer['data']> =>
    server.data(
      'mutation ($name: String!, $config: NamespaceConfigInput!) { configureNamespace(name: $name, config: $config) { name } }',
      { name: namespace, config },
    );
  return { server, call, read, write, configure };
}

export async function createNamespace(server: TestServer, name: string, config: object): Promise<NamespaceClient> {
  await server.data(
    'mutation ($name: String!, $config: NamespaceConfigInput) { createNamespace(name: $name, config: $config) { name } }',
    { name, config },
  );
  return clientOf(server, name);
}

export const entriesOf = (prefix: string, count: number, valueBytes = 200) =>
  Array.from({ length: count }, (_, n) => ({ key: `${prefix}${n}`, value: String(n).padEnd(valueBytes, '.') }));
