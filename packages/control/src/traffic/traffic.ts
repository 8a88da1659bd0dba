import {
  type ArgsOf,
  type AtomicTarget,
  CacheError,
  type Caller,
  type CheckedCommand,
  COMMANDS,
  type CommandName,
  type CommandTarget,
  type Feed,
  isSliced,
  mapOutcome,
  namedKeysOf,
  type Outcome,
  type ResultOf,
  runToEnd,
  type Sliced,
  settle,
} from '@ebbcache/commands';
import type { Runtime, Store } from '@ebbcache/store';
import { FollowingFeed } from './following-feed';
import { Gate } from './gate';

/**
 * The way to a namespace's store, which a move can replace under the commands. A move waits for the writes that have
 * begun. What only reads or waits, such as a claim or a subscription, starts again in the new store.
 */
export class Traffic implements CommandTarget, AtomicTarget {
  readonly gate: Gate;
  /** While set, every command is refused with it. */
  refusal: CacheError | undefined;
  /** Those that have begun in an embedded store. */
  unfinishedWrites = 0;

  constructor(
    public store: Store,
    /** Only an embedded store is ever moved from. */
    private mayMove: boolean,
    runtime: Runtime,
  ) {
    this.gate = new Gate(() => runtime.monotonicMs());
  }

  /** The caller then closes the old one. */
  switchTo(store: Store): void {
    this.store = store;
    this.mayMove = false;
  }

  execute<Name extends CommandName>(name: Name, args: ArgsOf<Name>, caller: Caller): Outcome<ResultOf<Name>> {
    if (!this.gate.isInUse) return this.run(name, args, caller);
    const passage = { writes: COMMANDS[name].writes, keys: () => keysOf({ name, args }) };
    return this.gate.pass(passage, () => this.run(name, args, caller));
  }

  executeAtomically(commands: readonly CheckedCommand[]): Outcome<unknown[]> {
    const writes = commands.some(({ name }) => COMMANDS[name].writes);
    return this.gate.pass({ writes, keys: () => commands.flatMap(keysOf) }, () =>
      this.counted(this.admit().executeAtomically(commands)),
    );
  }

  async flush(): Promise<void> {
    await runToEnd(this.gate.pass({ writes: true, keys: () => [] }, () => this.counted(this.admit().flush())));
  }

  private admit(): Store {
    if (this.refusal) throw this.refusal;
    return this.store;
  }

  private run<Name extends CommandName>(name: Name, args: ArgsOf<Name>, caller: Caller): Outcome<ResultOf<Name>> {
    const outcome = this.admit().execute(name, args, caller);
    if (!this.mayMove || typeof outcome !== 'object') return outcome;
    const { writes, isSubscription } = COMMANDS[name];
    if (writes) return this.counted(outcome);
    // The compiler cannot tell from a declaration that its result is a feed.
    if (isSubscription) return this.following(outcome as Outcome<Feed<unknown>>, name, args, caller) as never;
    return outcome instanceof Promise || isSliced(outcome) ? this.orAgain(outcome, name, args, caller) : outcome;
  }

  private counted<T>(outcome: Outcome<T>): Outcome<T> {
    if (!this.mayMove || !(outcome instanceof Promise || isSliced(outcome))) return outcome;
    this.unfinishedWrites++;
    return isSliced(outcome) ? this.countedSteps(outcome) : outcome.finally(() => this.unfinishedWrites--);
  }

  private *countedSteps<T>(work: Sliced<T>): Sliced<T> {
    try {
      return yield* work;
    } finally {
      this.unfinishedWrites--;
    }
  }

  private *orAgain<Name extends CommandName>(
    outcome: Outcome<ResultOf<Name>>,
    name: Name,
    args: ArgsOf<Name>,
    caller: Caller,
  ): Sliced<ResultOf<Name>> {
    try {
      return yield* settle(outcome);
    } catch (error) {
      if (this.mayMove || !(error instanceof CacheError) || error.code !== 'NAMESPACE_NOT_FOUND') throw error;
      return yield* settle(this.execute(name, args, caller));
    }
  }

  private following<Name extends CommandName>(
    outcome: Outcome<Feed<unknown>>,
    name: Name,
    args: ArgsOf<Name>,
    caller: Caller,
  ): Outcome<Feed<unknown>> {
    const reopen = (after: string | undefined) =>
      this.mayMove
        ? undefined
        : (this.store.execute(name, after ? { ...args, after } : args, caller) as Outcome<Feed<unknown>>);
    return mapOutcome(outcome, (feed) => new FollowingFeed(feed, reopen));
  }
}

function keysOf({ name, args }: { name: CommandName; args: ArgsOf<CommandName> }): string[] {
  return [...namedKeysOf(COMMANDS[name].args, args)];
}
