import type { Random } from '@ebbcache/engine';
import type { Contents, KeyState, Value } from './contents';

/** One atomic command, and what the keys are once it has run. */
export interface Write {
  field: string;
  args: object;
  outcome: Contents;
  /** A key that it gives a moment to live. The outcome holds once that has passed. */
  expiringKey?: string;
}

interface ValueWrite {
  field: string;
  args: object;
  value: Value;
}

const KEY_COUNT = 12;
const TYPES = ['STRING', 'LIST', 'HASH', 'SET', 'ZSET'] as const;
/** More than a container can hold in its packed form. */
const LARGE_BATCH = 150;
const FAR_FUTURE_MS = Date.UTC(2200, 0, 1);

/** Draws writes to a few keys that start with `prefix`. */
export class RandomWrites {
  private readonly tags: string[];
  private serial = 0;

  constructor(
    private readonly random: Random,
    private readonly prefix: string,
    private readonly mayFlush: boolean,
  ) {
    this.tags = [`${prefix}red`, `${prefix}green`];
  }

  next(contents: Contents): Write {
    if (this.mayFlush && this.below(15) === 0) return { field: 'flushNamespace', args: {}, outcome: {} };
    const key = `${this.prefix}${this.below(KEY_COUNT)}`;
    const { [key]: state, ...others } = contents;
    const leaving = (field: string, args: object, after?: KeyState): Write => ({
      field,
      args,
      outcome: after ? { ...others, [key]: after } : others,
    });
    const expiresAt = new Date(FAR_FUTURE_MS + this.below(1e9)).toISOString();

    switch (state && this.below(24)) {
      case 0:
        return leaving('del', { keys: [key] });
      case 1:
        return { ...leaving('expire', { key, ttlMs: 1 }), expiringKey: key };
      case 2:
      case 3:
        return leaving('expire', { key, expiresAt }, { ...state, expiresAt });
      case 4:
        return leaving('persist', { key }, { ...state, expiresAt: null });
      case 5:
      case 6: {
        const text = String(this.serial++);
        const tags = this.tags.filter(() => this.below(2) === 0);
        return leaving('set', { key, value: text, expiresAt, tags }, { type: 'STRING', text, expiresAt, tags });
      }
      case 7: {
        const tag = this.tags[this.below(this.tags.length)];
        const untagged = Object.entries(contents).filter(([, { tags }]) => !tags.includes(tag));
        return { field: 'invalidate', args: { tags: [tag] }, outcome: Object.fromEntries(untagged) };
      }
      default: {
        const { field, args, value } = this.change(state ?? emptyValue(TYPES[this.below(TYPES.length)]));
        const after = { ...value, expiresAt: state?.expiresAt ?? null, tags: state?.tags ?? [] };
        return leaving(field, { key, ...args }, isEmpty(value) ? undefined : after);
      }
    }
  }

  /** Prefers writes such as `incr` and `rpush`, which show if they are applied twice. */
  private change(value: Value): ValueWrite {
    if (value.type === 'STRING') {
      return { field: 'incr', args: {}, value: { type: 'STRING', text: String(Number(value.text) + 1) } };
    }
    if (value.type === 'LIST') return this.changeList(value.items);
    const first = this.below(20);
    const names = Array.from({ length: this.batchSize() }, (_, n) => `m${first + n}`);
    if (this.below(3) === 0) {
      const members = Object.fromEntries(Object.entries(value.members).filter(([name]) => !names.includes(name)));
      const field = { HASH: 'hdel', SET: 'srem', ZSET: 'zrem' }[value.type];
      return { field, args: { [field === 'hdel' ? 'fields' : 'members']: names }, value: { ...value, members } };
    }
    const adding = <T>(members: Record<string, T>, payload: T): Record<string, T> => ({
      ...members,
      ...Object.fromEntries(names.map((name) => [name, payload])),
    });
    const score = this.serial++ / 7;
    switch (value.type) {
      case 'HASH': {
        const fields = names.map((field) => ({ field, value: String(score) }));
        return { field: 'hset', args: { fields }, value: { ...value, members: adding(value.members, String(score)) } };
      }
      case 'SET':
        return { field: 'sadd', args: { members: names }, value: { ...value, members: adding(value.members, true) } };
      case 'ZSET': {
        const members = names.map((member) => ({ member, score }));
        return { field: 'zadd', args: { members }, value: { ...value, members: adding(value.members, score) } };
      }
    }
  }

  private changeList(items: string[]): ValueWrite {
    const values = Array.from({ length: this.batchSize() }, () => `i${this.serial++}`);
    const choices: [string, object, string[]][] = [
      ['rpush', { values }, [...items, ...values]],
      ['lpush', { values }, [...[...values].reverse(), ...items]],
      ['lpop', {}, items.slice(1)],
      ['ltrim', { start: 0, stop: -3 }, items.slice(0, -2)],
    ];
    const [field, args, after] = choices[this.below(choices.length)];
    return { field, args, value: { type: 'LIST', items: after } };
  }

  private batchSize(): number {
    return this.below(8) === 0 ? LARGE_BATCH : 1 + this.below(3);
  }

  private below(bound: number): number {
    return Math.floor(this.random() * bound);
  }
}

function emptyValue(type: Value['type']): Value {
  if (type === 'STRING') return { type, text: '0' };
  return type === 'LIST' ? { type, items: [] } : { type, members: {} };
}

function isEmpty(value: Value): boolean {
  if (value.type === 'STRING') return false;
  return (value.type === 'LIST' ? value.items : Object.keys(value.members)).length === 0;
}
