import { seededRandom } from '@ebbcache/engine';
import { CostRecord, type SentMessage } from '@ebbcache/insight';
import { expect, test } from 'vitest';
import { BackendCosts } from '../src/valkey/insight/backend-costs';
import { CostHandover } from '../src/valkey/insight/cost-handover';
import { TestRuntime } from './support/test-runtime';

/** Nodes on one channel, whose messages arrive when the test says so. */
function network() {
  const runtime = new TestRuntime();
  const inFlight: SentMessage[] = [];
  const nodes: ReturnType<typeof join>[] = [];

  function join(costCount: number) {
    const costs = new BackendCosts('id', () => undefined);
    const random = seededRandom(1);
    const draw = () => (random() * 2 ** 32) | 0;
    costs.keepAll(Array.from({ length: costCount }, () => [draw(), draw(), 400] as const));
    const link = { isUp: true, sentCount: 0, ownId: nodes.length };
    function send(message: object): boolean {
      if (link.isUp) link.sentCount++;
      return link.isUp && inFlight.push({ ...message, sender: link.ownId } as SentMessage) > 0;
    }
    const node = { costs, link, handover: new CostHandover(costs, { ownId: link.ownId, send }, runtime) };
    nodes.push(node);
    return node;
  }

  function deliver(count = Number.POSITIVE_INFINITY): void {
    for (let left = count; left > 0 && inFlight.length > 0; left--) {
      const message = inFlight.shift() as SentMessage;
      for (const { link, handover } of nodes) {
        if (!link.isUp || link.ownId === message.sender) continue;
        if (message.kind === 'COST_PAGE_REQUEST') handover.answer(message.sender, message);
        else if (message.kind === 'COST_PAGE') handover.take(message.sender, message);
      }
    }
  }

  function wait(node: { handover: CostHandover }, seconds: number): void {
    for (let ticks = 0; ticks < seconds * 10; ticks++) {
      runtime.advance(100);
      node.handover.tick();
      deliver();
    }
  }
  return { join, deliver, wait };
}

const knowTheSame = (...nodes: { costs: BackendCosts }[]) =>
  Buffer.compare(...(nodes.map(({ costs }) => (costs.record ?? new CostRecord()).bytes) as [Buffer, Buffer])) === 0;

test('a new node gets every cost, and all but the first page from one node', () => {
  const { join, wait } = network();
  const [first, second, bystander, newcomer] = [join(10_000), join(10_000), join(0), join(0)];
  wait(newcomer, 10);
  expect(knowTheSame(newcomer, first)).toBe(true);
  expect([first, second, newcomer].map(({ link }) => link.sentCount)).toEqual([5, 1, 5]);
  expect(bystander.costs.record).toBeUndefined();
});

test('another node goes on where one that stops has left off', () => {
  const { join, deliver, wait } = network();
  const [first, second, newcomer] = [join(10_000), join(10_000), join(0)];
  newcomer.handover.tick();
  deliver(5);
  first.link.isUp = false;
  deliver();
  expect(knowTheSame(newcomer, second)).toBe(false);
  wait(newcomer, 2);
  expect(knowTheSame(newcomer, second)).toBe(true);
  expect(second.link.sentCount).toBe(4);
});

test('a node waits for a backend that is down, but soon stops asking where nobody answers', () => {
  const { join, wait } = network();
  const alone = join(0);
  alone.link.isUp = false;
  wait(alone, 60);
  alone.link.isUp = true;
  wait(alone, 60);
  expect(alone.link.sentCount).toBe(3);
});
