import type {
  CacheError,
  Claim,
  ClaimOptions,
  ContainerType,
  EngineStats,
  Entry,
  ExpireOptions,
  KeyContent,
  KeyInfo,
  Member,
  NamedType,
  Prefixes,
  Range,
  ReplyMeter,
  SetOptions,
  Side,
} from '@ebbcache/engine';
import type { KeySurvey, Prediction } from '@ebbcache/insight';
import type { KeyEvent, KeyEventBatch, KeyEventFilter } from './events/key-event';
import type { LoadOptions } from './persistence/load-file';
import type { Cancel } from './runtime';
import type { NamespaceSettings } from './settings/definitions';
import type { StoreStatus } from './status';

/** A driver that has the answer at once returns it bare, so that the hot path makes no promise. */
export type Answer<T> = T | Promise<T>;

export function mapAnswer<T, U>(answer: Answer<T>, map: (value: T) => U): Answer<U> {
  return answer instanceof Promise ? answer.then(map) : map(answer);
}

export interface EntryInput extends Pick<SetOptions, 'ttl' | 'ttlMs' | 'tags'> {
  key: string;
  value: string;
}

export interface ClaimRequest extends ClaimOptions {
  /** How long to wait while someone else computes. */
  waitMs: number;
  /** Says when the caller no longer waits, so that no lease goes to one who has left. It must not call back at once. */
  onAbandon?(listener: () => void): Cancel;
}

export interface KeyPage {
  keys: KeyInfo[];
  /** Opaque. */
  cursor: string;
  hasMore: boolean;
}

export interface ContentPage extends Omit<KeyContent, 'nextOffset'> {
  /** Opaque. */
  cursor: string;
  hasMore: boolean;
}

export interface StoreStats extends EngineStats {
  sinceMs: number;
  /** Null where the driver keeps no record of departures. */
  missesAfterEviction: number | null;
  missesAfterExpiry: number | null;
}

export interface StoreIdentity {
  id: string;
  name: string;
}

/** Each method is one atomic command, and refuses with a CacheError. */
export interface KeyCommands {
  get(key: string): Answer<string | null>;
  entry(key: string): Answer<Entry>;
  getMany(keys: readonly string[], meter?: ReplyMeter): Answer<(string | null)[]>;
  exists(key: string): Answer<boolean>;
  ttl(key: string): Answer<number>;
  pttl(key: string): Answer<number>;
  inspect(key: string): Answer<KeyInfo | null>;
  scan(pattern: string, limit: number, cursor?: string | null, prefixes?: Prefixes): Answer<KeyPage>;
  /** Part of a key of any type: about `limit` members, or 64 KiB of a string. Counts as no access, hit or miss. */
  peek(key: string, limit: number, cursor?: string | null): Answer<ContentPage | null>;

  set(key: string, value: string, options?: SetOptions): Answer<boolean>;
  /** Applied in order. An entry that is refused gives its error, and the rest go on. */
  setMany(entries: readonly EntryInput[]): Answer<(boolean | CacheError)[]>;
  del(keys: readonly string[]): Answer<number>;
  expire(key: string, options: ExpireOptions): Answer<boolean>;
  persist(key: string): Answer<boolean>;
  incr(key: string, by: number, ttlSeconds?: number | null): Answer<number>;

  countMembers(key: string, type: ContainerType): Answer<number>;
  /** Its payload, or null if it is not there. */
  readMember(key: string, type: NamedType, name: string): Answer<string | number | null>;
  readMembers(key: string, type: ContainerType, range: Range, meter?: ReplyMeter): Answer<Member[]>;
  /** How many were new. */
  putMembers(key: string, type: NamedType, members: readonly Member[]): Answer<number>;
  /** How many were there. */
  removeMembers(key: string, type: NamedType, names: readonly string[]): Answer<number>;
  /** The list's new length. */
  push(key: string, side: Side, items: readonly string[]): Answer<number>;
  pop(key: string, side: Side, meter?: ReplyMeter): Answer<string | null>;
  trim(key: string, range: Range): Answer<void>;
}

/** One namespace's data, wherever it lives. */
export interface Store extends KeyCommands {
  /** Reads what was saved, and changes none of it. A store whose data is unreadable refuses every command. */
  load(options?: LoadOptions): Promise<void>;
  /** After `load`, and before the first command. */
  start(): Promise<void>;

  claim(key: string, request: ClaimRequest): Answer<Claim>;
  release(key: string, lease: string): Answer<boolean>;
  /** How many keys went. Many go in slices, beside other commands. */
  invalidate(tags: readonly string[], prefixes?: Prefixes): Answer<number>;
  /** Starts with an empty batch, and ends with a gap when the store closes. */
  keyEvents(filter: KeyEventFilter): AsyncIterableIterator<KeyEventBatch>;

  stats(): Answer<StoreStats>;
  /** Never throws, and never waits. */
  status(): StoreStatus;
  /** Looks at the keys beside other commands. It counts as no access. */
  survey(): Promise<KeySurvey>;
  /** Null if the key exists, or nothing is known of how it went. */
  whyMissing(key: string): Answer<KeyEvent | null>;
  whatIf(): Prediction | null;
  /** Resolves when no crash can undo it. */
  flush(): Promise<void>;
  save(): Promise<void>;
  /** Prepares for the settings, calls `commit` to record them, and takes them on if that succeeds. */
  configure(settings: NamespaceSettings, commit: () => Promise<void>): Promise<void>;
  /** Resolves when memory is within `maxmemory`, or no victim is left. */
  shrink(): Promise<void>;

  /** Saves what a clean stop saves, ends its background work and gives its memory back. */
  close(): Promise<void>;
  /** As `close`, but deletes what was saved. */
  destroy(): Promise<void>;
}
