import { expect, test } from 'vitest';
import {
  decodeMessage,
  emptyReport,
  encodeMessage,
  MAX_COSTS_PER_REPORT,
  PrefixTree,
  type SentMessage,
  USES,
} from '../src';
import { findFamilies } from '../src/prefixes/families';

const decode = (message: unknown) => decodeMessage(Buffer.from(JSON.stringify(message)));

const tree = new PrefixTree(8);
tree.add('a:1', USES.HIT, 3);
const costs = Array(MAX_COSTS_PER_REPORT).fill([-(2 ** 31), -(2 ** 31), 0.011000000000000001, 1_800_000_000_000.001]);
const COSTS: SentMessage = { kind: 'COSTS', sender: 7, savedMs: 0.5, missCostMs: 3, costs };
const REQUEST: SentMessage = { kind: 'COST_PAGE_REQUEST', sender: 7, to: 8, firstSet: 0, sinceMs: 0, untilMs: 5 };
const MISSED: SentMessage = { kind: 'COSTS_MISSED', sender: 7, wantsReply: true, sinceMs: 0, untilMs: 5 };
const PAGE: SentMessage = { kind: 'COST_PAGE', sender: 7, to: 8, firstSet: 5, nextSet: 9, costs };
const PREFIXES = { kind: 'PREFIXES', sender: 7, counters: ['later', 'misses'] };

test.each<SentMessage>([
  { kind: 'TRAFFIC', ...emptyReport(), sender: 7, reads: 2 },
  { kind: 'PREFIXES', sender: 7, rows: tree.rows() },
  COSTS,
  MISSED,
  REQUEST,
  PAGE,
])("a node reads another's $kind", (message) => {
  expect(decodeMessage(encodeMessage(message))).toEqual(message);
});

test('it reads counts by their names', () => {
  const message = decode({ ...PREFIXES, prefixes: [['', [5, 9]]] });
  expect(findFamilies([message?.kind === 'PREFIXES' ? message.rows : []]).total).toMatchObject({ misses: 9, hits: 0 });
});

test('it reads nothing unsound', () => {
  const unsoundRows = [null, [[1, []]], [['', [0, -1]]], [['', [0, '1']]], [['a'.repeat(999), []]]];
  const unsoundCosts = [null, [[1, 2, 3]], [['1', 2, 3, 4]], [[1, {}, 3, 4]], [[1, 2, -3, 4]], [...costs, costs[0]]];
  const unsound = [
    null,
    { ...COSTS, kind: 'LATER' },
    { ...COSTS, kind: 'TRAFFIC' },
    ...unsoundRows.map((prefixes) => ({ ...PREFIXES, prefixes })),
    ...unsoundCosts.flatMap((costs) => [COSTS, PAGE].map((message) => ({ ...message, costs }))),
    { ...COSTS, savedMs: -1 },
    { ...MISSED, untilMs: null },
    { ...REQUEST, sinceMs: -1 },
    { ...COSTS, missCostMs: '1' },
    ...[-1, 0.5, '0'].map((firstSet) => ({ ...REQUEST, firstSet })),
    ...[5, 0, '9', undefined].map((nextSet) => ({ ...PAGE, nextSet })),
  ];
  expect(unsound.filter(decode)).toEqual([]);
  expect(decodeMessage(Buffer.from([1, 2]))).toBeUndefined();
});
