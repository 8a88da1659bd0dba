import {
  CacheError,
  type Caller,
  type CheckedCommand,
  type CommandName,
  type CommandTarget,
  type Entry,
  type Feed,
  type ReplyMeter,
  runToEnd,
} from '@ebbcache/commands';
import { expect, onTestFinished, vi } from 'vitest';
import { command, decoded } from '../../../../commands/test/support/shorthand';
import type { DriverUnderTest, TestStore } from './driver';

export type Step = readonly [name: CommandName, args: object];

export const FULL_REPLY: ReplyMeter = {
  roomBytes: 0,
  release: () => undefined,
  reserve(bytes) {
    if (bytes > 0) throw new CacheError('TOO_LARGE', 'The reply is full.');
  },
};

/** As the dispatcher hands it to a driver. */
function checked([name, args]: Step, caller?: Partial<Caller>): CheckedCommand {
  let seen: unknown;
  const recorder = {
    execute(_name: CommandName, args: object, caller: Caller) {
      seen = { name, args, caller };
    },
  };
  runToEnd(command(recorder as CommandTarget, 2 ** 23, name, args, caller));
  return seen as CheckedCommand;
}

/** The result with its bytes as they came. */
export async function runRaw(store: TestStore, ...step: Step): Promise<unknown> {
  const { name, args, caller } = checked(step);
  return runToEnd(store.execute(name, args, caller));
}

/** Each result, or the error in its place. */
export async function atomically(store: TestStore, steps: readonly Step[], caller?: Partial<Caller>) {
  return decoded(await runToEnd(store.executeAtomically(steps.map((step) => checked(step, caller))))) as unknown[];
}

export const refused = (code: string, message = /./) =>
  expect.objectContaining({ code, message: expect.stringMatching(message) });

/** Reads a subscription as fast as it gives. It is closed when the test ends. */
export async function follow({ store, pass }: Pick<DriverUnderTest, 'store' | 'pass'>, keys: readonly string[]) {
  const feed: Feed<readonly Entry[]> = await store.run('entries', { keys });
  const latest = new Map<string, Entry>();
  const given: Entry[] = [];
  const read = async (): Promise<void> => {
    for (let batch = await runToEnd(feed.next()); batch; batch = await runToEnd(feed.next())) {
      for (const entry of decoded(batch) as Entry[]) {
        latest.set(entry.key, entry);
        given.push(entry);
      }
    }
  };
  const ended = read().catch((error: unknown) => error);
  onTestFinished(() => feed.close());
  const sees = (key: string, entry: Partial<Entry>) =>
    vi.waitFor(
      async () => {
        await pass(10);
        expect(latest.get(key)).toMatchObject(entry);
      },
      { timeout: 20_000, interval: 5 },
    );
  return { sees, given, ended, close: () => feed.close() };
}
