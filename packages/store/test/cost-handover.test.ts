import { type CheckedCommand, INTERNAL_CALLER } from '@ebbcache/commands';
import { CostRecord, decodeMessage, encodeMessage, type NodeMessage } from '@ebbcache/insight';
import { expect, test } from 'vitest';
import { BackendCosts } from '../src/valkey/insight/backend-costs';
import { CostHandover } from '../src/valkey/insight/cost-handover';
import { TestRuntime } from './support/test-runtime';

const KEYS = Array.from({ length: 10_000 }, (_, n) => `key:${n}`);

interface SavedFile {
  bytes: Uint8Array;
  savedAtMs: number;
}

/** Nodes on one channel, whose messages arrive when the test says so. They send no reports, only the handover's messages. */
function network() {
  const runtime = new TestRuntime();
  const inFlight: Buffer[] = [];
  const links: { isUp: boolean; ownId: number; handover?: CostHandover }[] = [];
  const sent: NodeMessage[] = [];

  function start(file?: SavedFile) {
    const costs = new BackendCosts('id', runtime, () => undefined);
    const link: (typeof links)[number] = { isUp: true, ownId: links.length };
    function send(message: NodeMessage): boolean {
      if (!link.isUp) return false;
      sent.push(message);
      inFlight.push(encodeMessage({ ...message, sender: link.ownId }));
      return true;
    }
    link.handover = new CostHandover(costs, { ownId: link.ownId, send }, runtime);
    links.push(link);
    if (file) {
      costs.record = new CostRecord();
      costs.record.bytes.set(file.bytes);
      link.handover.noteLoaded(file.savedAtMs);
    }
    function set(keys: string[], costMs: number): void {
      const args = { entries: keys.map((key) => ({ key, value: '', costMs })) };
      costs.noteCommand({ name: 'setMany', args, caller: INTERNAL_CALLER } as CheckedCommand, keys.map(Boolean), 0);
    }
    function stop(): SavedFile {
      link.isUp = false;
      return { bytes: costs.record?.bytes as Uint8Array, savedAtMs: runtime.nowMs() };
    }
    return { costs, link, set, stop, costsOf: (keys: string[]) => new Set(keys.map((key) => costs.costMsOf(key))) };
  }

  function deliver(count = Number.POSITIVE_INFINITY): void {
    for (let left = count; left > 0 && inFlight.length > 0; left--) {
      const message = decodeMessage(inFlight.shift() as Buffer);
      for (const { isUp, ownId, handover } of links)
        if (isUp && ownId !== message?.sender) handover?.receive(message as never);
    }
  }

  function tick(): void {
    runtime.advance(100);
    for (const { handover } of links) handover?.tick();
  }

  function wait(seconds = 20): void {
    for (let ticks = 0; ticks < seconds * 10; ticks++) {
      tick();
      deliver();
    }
  }

  /** Those in pages, since the last call. */
  const takeCostCount = () =>
    sent.splice(0).flatMap((message) => (message.kind === 'COST_PAGE' ? message.costs : [])).length;
  return { start, deliver, tick, wait, takeCostCount, sent, inFlight };
}

/** With a node that has run for a while, and knows that every key costs 400. */
function busyNetwork() {
  const net = network();
  const first = net.start();
  net.wait();
  first.set(KEYS, 400);
  net.wait();
  return { ...net, first };
}

test('a new node gets every cost once, however many nodes know it', () => {
  const { start, wait, takeCostCount } = busyNetwork();
  for (let count = 0; count < 3; count++) {
    const newcomer = start();
    wait();
    expect([newcomer.costsOf(KEYS), takeCostCount()]).toEqual([new Set([400]), KEYS.length]);
  }
});

test('a node with a file gets only what it has missed, and nothing that it had forgotten', () => {
  const { first, start, wait, takeCostCount } = busyNetwork();
  const second = start();
  wait();
  first.costs.noteUse('REMOVE', 'key:0');
  const file = first.stop();
  second.set(['key:1'], 30);
  wait();
  takeCostCount();
  const restarted = start(file);
  wait();
  expect([restarted.costsOf(['key:0', 'key:1', 'key:2']), takeCostCount()]).toEqual([new Set([null, 30, 400]), 1]);
});

test.each(['older', 'newer', 'no'] as const)(
  'all have the latest costs if the node with %s file starts first',
  (which) => {
    const { first, start, wait } = busyNetwork();
    const second = start();
    wait();
    const older = first.stop();
    wait();
    second.set(['key:0', 'new'], 30);
    wait();
    const files = { older, newer: second.stop(), no: undefined };
    const nodes = [...new Set([files[which], ...Object.values(files)])].map((file) => {
      wait();
      return start(file);
    });
    wait();
    for (const { costsOf } of nodes) {
      expect([costsOf(['key:0', 'new']), costsOf(KEYS.slice(1))]).toEqual([new Set([30]), new Set([400])]);
    }
  },
);

test('a page replaces no cost that came during the handover', () => {
  const { start, tick, deliver, wait } = busyNetwork();
  const newcomer = start();
  tick();
  deliver(4);
  newcomer.set(KEYS.slice(5000), 30);
  wait();
  expect([newcomer.costsOf(KEYS.slice(0, 5000)), newcomer.costsOf(KEYS.slice(5000))]).toEqual([
    new Set([400]),
    new Set([30]),
  ]);
});

test('a node that knows little, and answers first, does not end it', () => {
  const { first, start, wait } = busyNetwork();
  first.link.isUp = false;
  start().set(['few'], 2);
  wait();
  const newcomer = start();
  wait(0.5);
  first.link.isUp = true;
  wait();
  expect(newcomer.costsOf([...KEYS, 'few'])).toEqual(new Set([400, 2]));
});

test.each(['a page is lost', 'the giver stops'])('it is completed if %s', (fault) => {
  const { first, start, tick, deliver, wait, inFlight } = busyNetwork();
  start();
  wait();
  const newcomer = start();
  tick();
  deliver(6);
  expect(newcomer.costsOf(KEYS)).toEqual(new Set([400, null]));
  if (fault === 'a page is lost') inFlight.length = 0;
  else first.stop();
  wait();
  expect(newcomer.costsOf(KEYS)).toEqual(new Set([400]));
});

test('a node waits for a backend that is down, but soon falls silent where nobody answers', () => {
  const { start, wait, sent } = network();
  const { link } = start();
  link.isUp = false;
  wait();
  link.isUp = true;
  wait();
  expect(sent).toHaveLength(3);
});
