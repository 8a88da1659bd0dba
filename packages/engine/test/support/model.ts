import type { KeyType, Range, Side } from '@ebbcache/commands';
import type { ExpireOptions, Member, SetOptions } from '../../src';

export interface ModelEntry {
  type: KeyType;
  value: string;
  members: Member[];
  deadlineMs: number;
  tags?: readonly string[] | null;
}

export class Refused extends Error {}

/** The rules of the commands over a plain map, with no memory limit. The test tells it what the engine evicted. */
export class Model {
  readonly entries = new Map<string, ModelEntry>();
  defaultTtl = 0;

  constructor(private readonly nowMs: () => number) {}

  live(key: string) {
    const entry = this.entries.get(key);
    if (entry && this.nowMs() > entry.deadlineMs) this.entries.delete(key);
    return this.entries.get(key);
  }

  get(key: string) {
    return this.typed(key, 'STRING')?.value ?? null;
  }

  exists(key: string) {
    return this.live(key) !== undefined;
  }

  pttl(key: string) {
    const deadlineMs = this.live(key)?.deadlineMs;
    if (deadlineMs === undefined) return -2;
    return deadlineMs === Number.POSITIVE_INFINITY ? -1 : deadlineMs - this.nowMs();
  }

  set(key: string, value: string, options: SetOptions) {
    const old = this.live(key);
    if ((options.when === 'NX' && old) || (options.when === 'XX' && !old)) return false;
    if (options.ifValue != null && this.get(key) !== options.ifValue) return false;
    let deadlineMs = options.expiresAt ?? this.deadlineAfter(options.ttlMs);
    if (options.persist) deadlineMs = Number.POSITIVE_INFINITY;
    if (options.expiresAt != null && options.expiresAt <= this.nowMs()) this.entries.delete(key);
    else
      this.entries.set(key, {
        type: 'STRING',
        value,
        members: [],
        tags: options.tags,
        deadlineMs: options.keepTtl && old ? old.deadlineMs : deadlineMs,
      });
    return true;
  }

  incr(key: string, by: number) {
    const old = this.typed(key, 'STRING') ?? { ...this.blank('STRING'), value: '0' };
    if (String(Number.parseInt(old.value, 10)) !== old.value) throw new Refused('NOT_AN_INTEGER');
    this.entries.set(key, { ...old, value: String(Number(old.value) + by) });
    return Number(old.value) + by;
  }

  del(keys: string[]) {
    return keys.filter((key) => this.live(key) && this.entries.delete(key)).length;
  }

  expire(key: string, { ttlMs, when }: ExpireOptions) {
    const old = this.live(key);
    if (!old) return false;
    const deadlineMs = this.deadlineAfter(ttlMs);
    const hasExpiry = old.deadlineMs !== Number.POSITIVE_INFINITY;
    const holds = { NX: !hasExpiry, XX: hasExpiry, GT: deadlineMs > old.deadlineMs, LT: deadlineMs < old.deadlineMs };
    if (!(when ?? []).every((condition) => holds[condition])) return false;
    if (deadlineMs <= this.nowMs()) this.entries.delete(key);
    else this.entries.set(key, { ...old, deadlineMs });
    return true;
  }

  persist(key: string) {
    const old = this.live(key);
    if (!old || old.deadlineMs === Number.POSITIVE_INFINITY) return false;
    this.entries.set(key, { ...old, deadlineMs: Number.POSITIVE_INFINITY });
    return true;
  }

  /** Whether a lease comes with it is for the tests of leases. */
  claim(key: string) {
    return this.get(key);
  }

  invalidate(tags: string[], prefixes = ['']) {
    const isReached = (key: string) =>
      prefixes.some((prefix) => key.startsWith(prefix)) &&
      this.entries.get(key)?.tags?.some((tag) => tags.includes(tag));
    return this.del([...this.entries.keys()].filter(isReached));
  }

  countMembers(key: string, type: KeyType) {
    return this.membersOf(key, type).length;
  }

  readMember(key: string, type: KeyType, name: string) {
    return new Map(this.membersOf(key, type)).get(name) ?? null;
  }

  readMembers(key: string, type: KeyType, { start, stop, rev }: Range) {
    const members = rev ? this.membersOf(key, type).toReversed() : this.membersOf(key, type);
    const from = (position: number) => (position < 0 ? members.length + position : position);
    return members.filter((_, position) => position >= from(start) && position <= from(stop));
  }

  putMembers(key: string, type: KeyType, given: Member[]) {
    const before = this.membersOf(key, type);
    const members = [...new Map([...before, ...given])];
    if (type === 'ZSET')
      members.sort((a, b) => Number(a[1]) - Number(b[1]) || Buffer.compare(Buffer.from(a[0]), Buffer.from(b[0])));
    return this.store(key, type, members) - before.length;
  }

  removeMembers(key: string, type: KeyType, names: string[]) {
    const before = this.membersOf(key, type);
    return (
      before.length -
      this.store(
        key,
        type,
        before.filter(([name]) => !names.includes(name)),
      )
    );
  }

  push(key: string, side: Side, items: string[]) {
    const members = [...this.membersOf(key, 'LIST')];
    for (const item of items) members[side === 'left' ? 'unshift' : 'push']([item, '']);
    return this.store(key, 'LIST', members);
  }

  pop(key: string, side: Side) {
    const members = [...this.membersOf(key, 'LIST')];
    const popped = side === 'left' ? members.shift() : members.pop();
    this.store(key, 'LIST', members);
    return popped?.[0] ?? null;
  }

  trim(key: string, range: Range) {
    this.store(key, 'LIST', this.readMembers(key, 'LIST', range));
  }

  private typed(key: string, type: KeyType) {
    const entry = this.live(key);
    if (entry && entry.type !== type) throw new Refused('WRONG_TYPE');
    return entry;
  }

  private membersOf(key: string, type: KeyType) {
    return this.typed(key, type)?.members ?? [];
  }

  store(key: string, type: KeyType, members: Member[]) {
    if (members.length === 0) this.entries.delete(key);
    else this.entries.set(key, { ...(this.live(key) ?? this.blank(type)), members });
    return members.length;
  }

  private blank(type: KeyType): ModelEntry {
    return { type, value: '', members: [], deadlineMs: this.deadlineAfter(undefined) };
  }

  private deadlineAfter(ttlMs: number | null | undefined) {
    return this.nowMs() + (ttlMs ?? (this.defaultTtl * 1000 || Number.POSITIVE_INFINITY));
  }
}
