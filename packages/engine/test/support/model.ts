import type { ExpireOptions, SetOptions } from '../../src';

export interface ModelEntry {
  value: string;
  deadlineMs: number;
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
    return this.live(key)?.value ?? null;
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
    if (options.ifValue != null && old?.value !== options.ifValue) return false;
    let deadlineMs = options.expiresAt ?? this.deadlineAfter(options.ttlMs);
    if (options.persist) deadlineMs = Number.POSITIVE_INFINITY;
    if (options.expiresAt != null && options.expiresAt <= this.nowMs()) this.entries.delete(key);
    else this.entries.set(key, { value, deadlineMs: options.keepTtl && old ? old.deadlineMs : deadlineMs });
    return true;
  }

  incr(key: string, by: number) {
    const old = this.live(key) ?? { value: '0', deadlineMs: this.deadlineAfter(undefined) };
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

  private deadlineAfter(ttlMs: number | null | undefined) {
    return this.nowMs() + (ttlMs ?? (this.defaultTtl * 1000 || Number.POSITIVE_INFINITY));
  }
}
