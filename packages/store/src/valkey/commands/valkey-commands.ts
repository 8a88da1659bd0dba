import type {
  CacheError,
  ContainerType,
  ContentPage,
  Entry,
  KeyInfo,
  KeyPage,
  Prefixes,
  Range,
  ReplyMeter,
  Side,
} from '@ebbcache/commands';
import type { ExpireOptions, Member, NamedType, SetOptions } from '@ebbcache/engine';
import type { EntryInput, KeyCommands } from '../../store';
import { asBoolean, asNumber, asTextOrNull, type Decode } from '../transport/call';
import { countMembers, pop, push, putMembers, readMember, readMembers, removeMembers, trim } from './containers';
import type { Context } from './context';
import { inspect, scan } from './inspect';
import { del, expire } from './keys';
import { assertKey } from './lease-keys';
import { peek } from './peek';
import { entry, getMany, incr, set, setMany } from './strings';

/** The key commands, as commands and scripts of the backend. */
export abstract class ValkeyCommands implements KeyCommands {
  protected abstract readonly context: Context;

  get(key: string): Promise<string | null> {
    return this.readKey('GET', key, asTextOrNull);
  }

  entry(key: string): Promise<Entry> {
    return entry(this.context, key);
  }

  getMany(keys: readonly string[], meter?: ReplyMeter): Promise<(string | null)[]> {
    return getMany(this.context, keys, meter);
  }

  exists(key: string): Promise<boolean> {
    return this.readKey('EXISTS', key, asBoolean);
  }

  ttl(key: string): Promise<number> {
    return this.readKey('TTL', key, asNumber);
  }

  pttl(key: string): Promise<number> {
    return this.readKey('PTTL', key, asNumber);
  }

  inspect(key: string): Promise<KeyInfo | null> {
    return inspect(this.context, key);
  }

  scan(pattern: string, limit: number, cursor?: string | null, prefixes?: Prefixes): Promise<KeyPage> {
    return scan(this.context, pattern, limit, cursor, prefixes);
  }

  peek(key: string, limit: number, cursor?: string | null): Promise<ContentPage | null> {
    return peek(this.context, key, limit, cursor);
  }

  set(key: string, value: string, options: SetOptions = {}): Promise<boolean> {
    return set(this.context, key, value, options);
  }

  setMany(entries: readonly EntryInput[]): Promise<(boolean | CacheError)[]> {
    return setMany(this.context, entries);
  }

  del(keys: readonly string[]): Promise<number> {
    return del(this.context, keys);
  }

  expire(key: string, options: ExpireOptions): Promise<boolean> {
    return expire(this.context, key, options);
  }

  async persist(key: string): Promise<boolean> {
    assertKey(key);
    return this.context.router.onPrimary(key, ['PERSIST', key], asBoolean);
  }

  incr(key: string, by: number, ttlSeconds?: number | null): Promise<number> {
    return incr(this.context, key, by, ttlSeconds);
  }

  countMembers(key: string, type: ContainerType): Promise<number> {
    return countMembers(this.context, key, type);
  }

  readMember(key: string, type: NamedType, name: string): Promise<string | number | null> {
    return readMember(this.context, key, type, name);
  }

  readMembers(key: string, type: ContainerType, range: Range, meter?: ReplyMeter): Promise<Member[]> {
    return readMembers(this.context, key, type, range, meter);
  }

  putMembers(key: string, type: NamedType, members: readonly Member[]): Promise<number> {
    return putMembers(this.context, key, type, members);
  }

  removeMembers(key: string, type: NamedType, names: readonly string[]): Promise<number> {
    return removeMembers(this.context, key, type, names);
  }

  push(key: string, side: Side, items: readonly string[]): Promise<number> {
    return push(this.context, key, side, items);
  }

  pop(key: string, side: Side, meter?: ReplyMeter): Promise<string | null> {
    return pop(this.context, key, side, meter);
  }

  trim(key: string, range: Range): Promise<void> {
    return trim(this.context, key, range);
  }

  /** Not async, so that the hot path makes one promise. A bad key throws at once, as on the embedded driver. */
  private readKey<T>(command: string, key: string, decode: Decode<T>): Promise<T> {
    assertKey(key);
    return this.context.router.read(key, [command, key], decode);
  }
}
