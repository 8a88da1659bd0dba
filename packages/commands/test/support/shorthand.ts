import {
  ALL_KEYS,
  ArgumentCheck,
  type Caller,
  COMMANDS,
  type CommandName,
  type CommandTarget,
  INTERNAL_CALLER,
  isSliced,
  mapAnswer,
  type Range,
  type ReplyMeter,
  runToEnd,
  type Side,
  type Sliced,
  settle,
} from '../../src';

type Member = readonly [name: string, payload: string | number];
// biome-ignore lint/suspicious/noExplicitAny: each test knows what its command gives.
type Result = any;

const COUNT = { HASH: 'hlen', LIST: 'llen', SET: 'scard', ZSET: 'zcard' } as const;
const READ = { HASH: 'hgetall', LIST: 'lrange', SET: 'smembers', ZSET: 'zrange' } as const;

/** A result with all of its text as strings and its long lists as arrays. */
export function decoded(result: unknown): Result {
  if (Buffer.isBuffer(result)) return result.toString();
  if (typeof result !== 'object' || result === null || result instanceof Error || 'close' in result) return result;
  if (Symbol.iterator in result) return Array.from(result as Iterable<unknown>, decoded);
  return Object.fromEntries(Object.entries(result).map(([name, value]) => [name, decoded(value)]));
}

/** A command as the dispatcher hands it to a driver, with its defaults and checks, for a test to step through. */
export function* command(
  target: CommandTarget,
  maxEntrySize: number,
  name: CommandName,
  given: object,
  caller: Partial<Caller> = {},
): Sliced<Result> {
  const defaults = Object.entries(COMMANDS[name].args).map(([arg, { defaultValue }]) => [arg, defaultValue]);
  const rules = { settings: { maxEntrySize }, maxCharacters: 2 ** 30 };
  const check = new ArgumentCheck(COMMANDS[name], rules, { ...Object.fromEntries(defaults), ...given });
  if (check.checkSingles()) runToEnd(check.checkItems());
  const outcome = target.execute(name, check.values, { ...INTERNAL_CALLER, ...caller });
  return decoded(isSliced(outcome) || outcome instanceof Promise ? yield* settle(outcome) : outcome);
}

/** Gives an engine or a store a short method for each command. One answers at once if the driver does. */
export function withShorthand<Target extends CommandTarget>(target: Target, maxEntrySize = () => 8 * 2 ** 20) {
  const sliced = (name: CommandName, args: object, caller?: Partial<Caller>) =>
    command(target, maxEntrySize(), name, args, caller);
  const run = (name: CommandName, args: object, caller?: Partial<Caller>): Result =>
    runToEnd(sliced(name, args, caller));
  const metered = (reply = INTERNAL_CALLER.reply) => ({ reply });
  return Object.assign(target, {
    sliced,
    run,
    get: (key: string) => run('get', { key }),
    entry: (key: string) => mapAnswer(run('entry', { key }), ({ key: _, ...entry }: Result): Result => entry),
    getMany: (keys: readonly string[], reply?: ReplyMeter) => run('getMany', { keys }, metered(reply)),
    exists: (key: string) => run('exists', { key }),
    ttl: (key: string) => run('ttl', { key }),
    pttl: (key: string) => run('pttl', { key }),
    inspect: (key: string) => run('inspect', { key }),
    whyMissing: (key: string) => run('whyMissing', { key }),
    scan: (pattern: string, first: number, after?: string | null, prefixes = ALL_KEYS) =>
      run('keys', { pattern, first, after }, { prefixes }),
    peek: (key: string, first: number, after?: string | null) => run('peek', { key, first, after }),
    set: (key: string, value: string, options = {}) => run('set', { ...options, key, value }),
    setMany: (entries: readonly object[]) => run('setMany', { entries }),
    del: (keys: readonly string[]) => run('del', { keys }),
    expire: (key: string, options: object) => run('expire', { ...options, key }),
    persist: (key: string) => run('persist', { key }),
    incr: (key: string, by: number, ttl?: number | null) => run('incr', { key, by, ttl }),
    claim: (key: string, options: object, caller?: Partial<Caller>) => run('claim', { ...options, key }, caller),
    release: (key: string, lease: string) => run('release', { key, lease }),
    invalidate: (tags: readonly string[], prefixes = ALL_KEYS) => run('invalidate', { tags }, { prefixes }),
    countMembers: (key: string, type: keyof typeof COUNT) => run(COUNT[type], { key }),
    readMember(key: string, type: 'HASH' | 'SET' | 'ZSET', name: string) {
      if (type === 'HASH') return run('hget', { key, field: name });
      if (type === 'ZSET') return run('zscore', { key, member: name });
      return mapAnswer(run('sismember', { key, member: name }), (isThere) => (isThere ? '' : null));
    },
    readMembers: (key: string, type: keyof typeof READ, range: Range & { rev?: boolean }, reply?: ReplyMeter) =>
      mapAnswer(
        run(READ[type], { ...range, key }, metered(reply)),
        (items: Result): Result => items.map((item: unknown) => (typeof item === 'string' ? [item, ''] : item)),
      ),
    putMembers(key: string, type: 'HASH' | 'SET' | 'ZSET', members: readonly Member[]) {
      if (type === 'HASH') return run('hset', { key, fields: members.map(([field, value]) => ({ field, value })) });
      if (type === 'SET') return run('sadd', { key, members: members.map(([member]) => member) });
      return run('zadd', { key, members: members.map(([member, score]) => ({ member, score })) });
    },
    removeMembers: (key: string, type: 'HASH' | 'SET' | 'ZSET', names: readonly string[]) =>
      type === 'HASH'
        ? run('hdel', { key, fields: names })
        : run(type === 'SET' ? 'srem' : 'zrem', { key, members: names }),
    push: (key: string, side: Side, values: readonly string[]) =>
      run(side === 'left' ? 'lpush' : 'rpush', { key, values }),
    pop: (key: string, side: Side, reply?: ReplyMeter) =>
      run(side === 'left' ? 'lpop' : 'rpop', { key }, metered(reply)),
    trim: (key: string, range: Range) => run('ltrim', { ...range, key }),
  });
}

export type Shorthand<Target extends CommandTarget = CommandTarget> = ReturnType<typeof withShorthand<Target>>;
