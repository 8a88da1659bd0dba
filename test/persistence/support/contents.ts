import type { Answer } from '../../support/server';
import type { NamespaceClient } from './namespace-client';

/** A value in a form that does not depend on the order in which a hash or a set is listed. */
export type Value =
  | { type: 'STRING'; text: string }
  | { type: 'LIST'; items: string[] }
  | { type: 'HASH'; members: Record<string, string> }
  | { type: 'SET'; members: Record<string, true> }
  | { type: 'ZSET'; members: Record<string, number> };

export type KeyState = Value & { expiresAt: string | null; tags: string[] };

export type Contents = Record<string, KeyState>;

interface ListedKey {
  key: string;
  type: Value['type'];
  expiresAt: string | null;
  tags: string[];
}

interface Reader {
  field: string;
  selection?: string;
  toValue(answer: Answer['data']): Value;
}

const READERS: Record<Value['type'], Reader> = {
  STRING: { field: 'get', toValue: (text) => ({ type: 'STRING', text }) },
  LIST: { field: 'lrange', toValue: (items) => ({ type: 'LIST', items }) },
  HASH: {
    field: 'hgetall',
    selection: '{ field value }',
    toValue: (fields: { field: string; value: string }[]) => ({
      type: 'HASH',
      members: Object.fromEntries(fields.map(({ field, value }) => [field, value])),
    }),
  },
  SET: {
    field: 'smembers',
    toValue: (names: string[]) => ({ type: 'SET', members: Object.fromEntries(names.map((name) => [name, true])) }),
  },
  ZSET: {
    field: 'zrange',
    selection: '{ member score }',
    toValue: (scored: { member: string; score: number }[]) => ({
      type: 'ZSET',
      members: Object.fromEntries(scored.map(({ member, score }) => [member, score])),
    }),
  },
};

export async function listKeys(client: NamespaceClient, pattern = '*'): Promise<ListedKey[]> {
  const selection = '{ nodes { key type expiresAt tags } pageInfo { endCursor hasNextPage } }';
  const listed: ListedKey[] = [];
  for (let after: string | undefined, hasMore = true; hasMore; ) {
    const { nodes, pageInfo } = await client.read('keys', { pattern, first: 10_000, after }, selection);
    listed.push(...nodes);
    after = pageInfo.endCursor;
    hasMore = pageInfo.hasNextPage;
  }
  return listed;
}

/** All that a client can learn about up to 1,000 keys, while nothing writes to them. */
export async function readContents(client: NamespaceClient, pattern = '*'): Promise<Contents> {
  const listed = await listKeys(client, pattern);
  const fields = listed.map(
    ({ key, type }, n) => `k${n}: ${client.call(READERS[type].field, { key }, READERS[type].selection)}`,
  );
  const answers = await client.server.data(`{ __typename ${fields.join(' ')} }`);
  return Object.fromEntries(
    listed.map(({ key, type, ...rest }, n) => [key, { ...READERS[type].toValue(answers[`k${n}`]), ...rest }]),
  );
}
