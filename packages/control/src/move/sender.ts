import {
  ATOMIC_LIMITS,
  type AtomicTarget,
  type CommandTarget,
  continueFrom,
  INTERNAL_CALLER,
  runToEnd,
  type Sliced,
  settle,
  untilWaiting,
} from '@ebbcache/commands';
import type { Cut, KeyChange } from '@ebbcache/store';
import { addingMembers, type Command, notCopied } from '../key-writes';
import { KeyPlan } from './key-plan';

/** A backend queues only so much for one node. */
const CHANGES_AT_ONCE = 1000;
const BYTES_AT_ONCE = 4 * 1024 * 1024;

export interface SenderHost {
  readonly target: CommandTarget & AtomicTarget;
  flush(): Promise<void>;
  /** The key has expired on the target, and must be copied again. */
  onLost(key: string): void;
  nowMs(): number;
}

/** Makes the changes on the target: those of one key in order, and those of different keys together. */
export function* sendChanges(host: SenderHost, changes: Iterable<KeyChange>): Sliced<void> {
  const plans = new Map<string, KeyPlan>();
  let [count, bytes] = [0, 0];
  for (const change of changes) {
    if (change.kind === 'FLUSH') {
      plans.clear();
      yield host.flush();
      continue;
    }
    const plan = plans.get(change.key) ?? new KeyPlan(change.key);
    plans.set(change.key, plan);
    plan.add(change, host.nowMs());
    bytes += change.bytes;
    yield;
    if (++count < CHANGES_AT_ONCE && bytes < BYTES_AT_ONCE) continue;
    yield* carryOut(host, [...plans.values()]);
    plans.clear();
    [count, bytes] = [0, 0];
  }
  yield* carryOut(host, [...plans.values()]);
}

/** In waves, so that every command is sent from a slice of this work, and none from the callback of a reply. */
function* carryOut(host: SenderHost, plans: KeyPlan[]): Sliced<void> {
  const keys = plans.filter((plan) => plan.startsWithDelete).map(({ key }) => key);
  if (keys.length > 0) yield* settle(host.target.execute('del', { keys }, INTERNAL_CALLER));
  for (let left = plans; ; ) {
    left = left.filter(({ actions }) => actions.length > 0);
    if (left.length === 0) return;
    const failures: unknown[] = [];
    const answers: Promise<unknown>[] = [];
    for (const plan of left) {
      const work = sendNext(host, plan, failures);
      answers.push(Promise.resolve(runToEnd(continueFrom(work, yield* untilWaiting(work)))));
      yield;
    }
    // All of them also after a failure, or one could land behind the clean-up.
    yield Promise.all(answers);
    if (failures.length > 0) throw failures[0];
  }
}

/** Takes the plan's first action, and with it as many as may share its round trip. */
function* sendNext(host: SenderHost, { key, actions }: KeyPlan, failures: unknown[]): Sliced<void> {
  try {
    const [first] = actions;
    if ('cut' in first) {
      actions.shift();
      return yield* sendCut(host, key, first.cut);
    }
    const group = [first];
    for (const action of first.isSmall ? actions.slice(1, ATOMIC_LIMITS.commands) : []) {
      if ('cut' in action || !action.isSmall) break;
      group.push(action);
    }
    actions.splice(0, group.length);
    const results = yield* send(
      host,
      group.map(({ command }) => command),
    );
    if (group.some(({ findsKey }, index) => findsKey && results[index] === false)) host.onLost(key);
  } catch (error) {
    failures.push(notCopied(key, error));
  }
}

/** A copy that is not yet whole may lack the two ends, so they are added. */
function* sendCut(host: SenderHost, key: string, { from, to }: Cut): Sliced<void> {
  const [, start, stop] = yield* send(host, [
    addingMembers(key, 'ZSET', [[...from], [...to]]),
    { name: 'zrank', args: { key, member: from[0] } },
    { name: 'zrank', args: { key, member: to[0] } },
  ]);
  if (typeof start !== 'number' || typeof stop !== 'number') return host.onLost(key);
  yield* send(host, [{ name: 'zremrangebyrank', args: { key, start, stop } }]);
}

function* send({ target }: SenderHost, commands: Command[]): Sliced<unknown[]> {
  const caller = INTERNAL_CALLER;
  if (commands.length === 1)
    return [yield* settle<unknown>(target.execute(commands[0].name, commands[0].args, caller))];
  const results = yield* settle(target.executeAtomically(commands.map((command) => ({ ...command, caller }))));
  const refusal = results.find((result) => result instanceof Error);
  if (refusal) throw refusal;
  return results;
}
