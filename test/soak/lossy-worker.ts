import type { Random } from '@ebbcache/engine';

/** Runs one operation, and returns its one root field's value. Rejects with `Lost` if its fate is unknown. */
export type Send = (query: string, variables: object) => Promise<unknown>;

export class Lost extends Error {}
export class WrongAnswer extends Error {}

interface State {
  /** A counter's count, a string's text, or a list's items. */
  value: string | string[];
  /** It must be gone after this. */
  latestDeadlineMs: number;
}

const KEYS_OF_EACH_KIND = 3000;
const MAX_LIST_ITEMS = 200;
const NEVER = Number.POSITIVE_INFINITY;

const on = (variables: string, field: string): string =>
  `($ns: String!, ${variables}) { ${field.replace('(', '(namespace: $ns, ')} }`;
const GET = `query ${on('$key: String!', 'get(key: $key)')}`;
const LRANGE = `query ${on('$key: String!', 'lrange(key: $key)')}`;
const SET = `mutation ${on('$key: String!, $value: String!, $ttlMs: SafeInt, $tags: [String!]', 'set(key: $key, value: $value, ttlMs: $ttlMs, tags: $tags)')}`;
const DEL = `mutation ${on('$key: String!', 'del(keys: [$key])')}`;
const INVALIDATE = `mutation ${on('$key: String!', 'invalidate(tags: [$key])')}`;
const INCR = `mutation ${on('$key: String!', 'incr(key: $key)')}`;
const RPUSH = `mutation ${on('$key: String!, $value: String!', 'rpush(key: $key, values: [$value])')}`;

/** Owns some keys of a namespace that evicts, expires and may start empty. A value may be missing, and never wrong. */
export class LossyWorker {
  hits = 0;
  private readonly states = new Map<string, State>();
  /** A key whose last write got no answer. */
  private uncertainKey: string | undefined;
  private serial = 0;

  constructor(
    private readonly send: Send,
    private readonly namespace: string,
    private readonly prefix: string,
    private readonly random: Random,
  ) {}

  async step(): Promise<void> {
    if (this.uncertainKey) return this.remove(DEL, this.uncertainKey);
    const kind = ['text', 'text', 'text', 'count', 'list'][Math.floor(this.random() * 5)];
    const key = `${this.prefix}${kind}:${Math.floor(KEYS_OF_EACH_KIND ** this.random())}`;
    const roll = this.random();
    if (roll < 0.55) return this.read(key, kind === 'list');
    if (roll < 0.58) return this.remove(kind === 'text' && roll < 0.565 ? INVALIDATE : DEL, key);
    if (kind === 'text') return this.set(key);
    return kind === 'count' ? this.increment(key) : this.push(key);
  }

  private async read(key: string, isList: boolean): Promise<void> {
    const sentAtMs = Date.now();
    const found = JSON.stringify(await this.send(isList ? LRANGE : GET, { ns: this.namespace, key }));
    const state = this.states.get(key);
    // Once it has been seen missing, it must not come back.
    if (found === 'null' || found === '[]') this.states.delete(key);
    else if (state && found === JSON.stringify(state.value) && sentAtMs <= state.latestDeadlineMs) this.hits++;
    else
      throw new WrongAnswer(
        `${key} in ${this.namespace} is ${found.slice(0, 200)}, and not ${JSON.stringify(state)?.slice(0, 200)}`,
      );
  }

  private async set(key: string): Promise<void> {
    const value = `${key}#${this.serial++}é`.padEnd(Math.floor(16 * 256 ** this.random()), '.');
    const ttlMs = this.random() < 0.6 ? Math.ceil(60_000 ** this.random()) : null;
    await this.write(SET, key, { value, ttlMs, tags: [key] });
    this.states.set(key, { value, latestDeadlineMs: ttlMs === null ? NEVER : Date.now() + ttlMs });
  }

  private async remove(query: string, key: string): Promise<void> {
    const count = await this.write(query, key, {});
    if (count === 1 && !this.states.has(key) && query === INVALIDATE) throw new WrongAnswer(`${key} came back.`);
    this.states.delete(key);
  }

  private async increment(key: string): Promise<void> {
    const count = await this.write(INCR, key, {});
    const before = Number(this.states.get(key)?.value ?? 0);
    if (count !== 1 && count !== before + 1) throw new WrongAnswer(`${key} went from ${before} to ${count}.`);
    this.states.set(key, { value: String(count), latestDeadlineMs: NEVER });
  }

  private async push(key: string): Promise<void> {
    const before = (this.states.get(key)?.value ?? []) as string[];
    if (before.length >= MAX_LIST_ITEMS) return this.remove(DEL, key);
    const value = `item ${this.serial++}`;
    const length = await this.write(RPUSH, key, { value });
    if (length !== 1 && length !== before.length + 1)
      throw new WrongAnswer(`${key} went from ${before.length} items to ${length}.`);
    this.states.set(key, { value: length === 1 ? [value] : [...before, value], latestDeadlineMs: NEVER });
  }

  private async write(query: string, key: string, variables: object): Promise<unknown> {
    this.uncertainKey = key;
    const answer = await this.send(query, { ns: this.namespace, key, ...variables });
    this.uncertainKey = undefined;
    return answer;
  }
}
