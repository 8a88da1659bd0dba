/** Something that the driver needs a backend to have, and to allow its user. */
export interface Requirement {
  /**
   * ESSENTIAL: attaching is refused without it. COMMANDS: the namespace is DEGRADED. EXTRA: it is READY, with a notice.
   */
  readonly level: 'ESSENTIAL' | 'COMMANDS' | 'EXTRA';
  /** Calls that stand for it, between commas, each with enough arguments. None is run. `a|b` is a subcommand. */
  readonly calls: string;
  /** Where it is about keys or a channel, and not about the commands: its name, and the ACL rule that allows it. */
  readonly access?: { readonly name: string; readonly rule: string };
  /** What follows without it. */
  readonly loss: string;
}

/** In `calls`, KEY stands for this. */
export const OWN_KEY = 'ebbcache:probe';

/** The two that must hold before the others can be judged. */
export const SCRIPTS: Requirement = {
  level: 'ESSENTIAL',
  calls: 'eval script 0, evalsha digest 0',
  loss: 'most commands are refused',
};

export const OWN_KEYS: Requirement = {
  level: 'ESSENTIAL',
  calls: 'get KEY, del KEY',
  access: { name: 'the keys that start with "ebbcache:"', rule: '~ebbcache:*' },
  loss: 'writes are refused',
};

export const REQUIREMENTS: readonly Requirement[] = [
  SCRIPTS,
  OWN_KEYS,
  {
    level: 'COMMANDS',
    calls: `get KEY, mget KEY, set KEY x, strlen KEY, getrange KEY 0 0, incrby KEY 1, exists KEY, type KEY, del KEY,
      unlink KEY, renamenx KEY KEY, ttl KEY, pttl KEY, pexpiretime KEY, pexpire KEY 1, pexpireat KEY 1, persist KEY,
      hget KEY x, hmget KEY x, hset KEY x x, hsetnx KEY x x, hdel KEY x, hexists KEY x, hincrby KEY x 1, hlen KEY,
      hstrlen KEY x, hscan KEY 0,
      lpush KEY x, rpush KEY x, lpop KEY, rpop KEY, llen KEY, lindex KEY 0, lrange KEY 0 0, lpos KEY x, lrem KEY 0 x,
      ltrim KEY 0 0,
      sadd KEY x, srem KEY x, scard KEY, sismember KEY x, smismember KEY x, smove KEY KEY x, sscan KEY 0,
      zadd KEY 0 x, zrem KEY x, zcard KEY, zcount KEY 0 0, zscore KEY x, zmscore KEY x, zrange KEY 0 0,
      zrank KEY x, zrevrank KEY x, zremrangebyrank KEY 0 0, zremrangebyscore KEY 0 0`,
    loss: 'the commands that need it are refused',
  },
  {
    level: 'EXTRA',
    calls: 'get any-other-key',
    access: { name: 'all keys', rule: '~*' },
    loss: 'the others are refused and not listed, though a flush removes them too',
  },
  { level: 'EXTRA', calls: 'lset KEY 0 x', loss: "a list's items cannot be set or removed by their index" },
  {
    level: 'EXTRA',
    calls: 'append KEY x, setrange KEY 0 x, incrbyfloat KEY 1, hincrbyfloat KEY x 1',
    loss: 'Redis clients are refused the same',
  },
  { level: 'EXTRA', calls: 'flushdb', loss: 'a flush is refused' },
  { level: 'EXTRA', calls: 'scan 0, dbsize', loss: 'keys cannot be listed or analysed, and unused tags stay' },
  { level: 'EXTRA', calls: 'time, smembers KEY', loss: 'tags are refused' },
  {
    level: 'EXTRA',
    calls: 'memory|usage KEY',
    loss: 'sizes are estimates, listing a key counts as an access, the biggest keys are unknown, and live values are polled',
  },
  { level: 'EXTRA', calls: 'object|idletime KEY, object|freq KEY', loss: 'keys show no idle time or frequency' },
  { level: 'EXTRA', calls: 'xinfo|help, xgroup|help', loss: 'the counts of hits and misses can be too high' },
  { level: 'EXTRA', calls: 'client|id, client|tracking on', loss: 'live values are polled' },
  {
    level: 'EXTRA',
    calls: 'subscribe __redis__:invalidate',
    access: { name: 'subscribing to __redis__:invalidate', rule: '+subscribe &__redis__:invalidate' },
    loss: 'live values are polled',
  },
];
