import {
  type Answer,
  CacheError,
  type ContainerType,
  type ContentPage,
  type Entry,
  type KeyInfo,
  type KeyPage,
  type Prefixes,
  type Range,
  type ReplyMeter,
  type Side,
} from '@ebbcache/commands';
import type { Engine, ExpireOptions, Member, NamedType, SetOptions } from '@ebbcache/engine';
import type { EntryInput, KeyCommands } from '../store';
import { decodeCursor, encodeCursor } from './cursor';

/** The key commands, as calls of the engine. Each stands between a guard and a step that makes its effects last. */
export abstract class EngineCommands implements KeyCommands {
  protected abstract forRead(): Engine;
  protected abstract forWrite(): Engine;
  protected abstract read<T>(result: T): T;
  protected abstract written<T>(result: T): Answer<T>;

  get(key: string): string | null {
    return this.read(this.forRead().get(key));
  }

  entry(key: string): Entry {
    return this.read(this.forRead().entry(key));
  }

  getMany(keys: readonly string[], meter?: ReplyMeter): (string | null)[] {
    return this.read(this.forRead().getMany(keys, meter));
  }

  exists(key: string): boolean {
    return this.read(this.forRead().exists(key));
  }

  ttl(key: string): number {
    return this.read(this.forRead().ttl(key));
  }

  pttl(key: string): number {
    return this.read(this.forRead().pttl(key));
  }

  inspect(key: string): KeyInfo | null {
    return this.read(this.forRead().inspect(key));
  }

  scan(pattern: string, limit: number, cursor?: string | null, prefixes?: Prefixes): KeyPage {
    const slot = cursor == null ? undefined : decodeCursor(cursor);
    const page = this.read(this.forRead().scan(pattern, limit, slot, prefixes));
    return { keys: page.keys, cursor: encodeCursor(page.cursor), hasMore: page.cursor > 0 };
  }

  peek(key: string, limit: number, cursor?: string | null): ContentPage | null {
    const content = this.read(this.forRead().peek(key, limit, cursor == null ? 0 : decodeCursor(cursor)));
    if (!content) return null;
    return { ...content, cursor: encodeCursor(content.nextOffset), hasMore: content.nextOffset < content.length };
  }

  countMembers(key: string, type: ContainerType): number {
    return this.read(this.forRead().countMembers(key, type));
  }

  readMember(key: string, type: NamedType, name: string): string | number | null {
    return this.read(this.forRead().readMember(key, type, name));
  }

  readMembers(key: string, type: ContainerType, range: Range, meter?: ReplyMeter): Member[] {
    return this.read(this.forRead().readMembers(key, type, range, meter));
  }

  set(key: string, value: string, options?: SetOptions): Answer<boolean> {
    return this.written(this.forWrite().set(key, value, options));
  }

  setMany(entries: readonly EntryInput[]): Answer<(boolean | CacheError)[]> {
    const engine = this.forWrite();
    const results = entries.map((entry) => {
      try {
        return engine.set(entry.key, entry.value, entry);
      } catch (error) {
        if (error instanceof CacheError) return error;
        throw error;
      }
    });
    return this.written(results);
  }

  del(keys: readonly string[]): Answer<number> {
    return this.written(this.forWrite().del(keys));
  }

  expire(key: string, options: ExpireOptions): Answer<boolean> {
    return this.written(this.forWrite().expire(key, options));
  }

  persist(key: string): Answer<boolean> {
    return this.written(this.forWrite().persist(key));
  }

  incr(key: string, by: number, ttlSeconds?: number | null): Answer<number> {
    return this.written(this.forWrite().incr(key, by, ttlSeconds));
  }

  putMembers(key: string, type: NamedType, members: readonly Member[]): Answer<number> {
    return this.written(this.forWrite().putMembers(key, type, members));
  }

  removeMembers(key: string, type: NamedType, names: readonly string[]): Answer<number> {
    return this.written(this.forWrite().removeMembers(key, type, names));
  }

  push(key: string, side: Side, items: readonly string[]): Answer<number> {
    return this.written(this.forWrite().push(key, side, items));
  }

  pop(key: string, side: Side, meter?: ReplyMeter): Answer<string | null> {
    return this.written(this.forWrite().pop(key, side, meter));
  }

  trim(key: string, range: Range): Answer<void> {
    return this.written(this.forWrite().trim(key, range));
  }
}
