import { assertUnicode, badInput, CacheError } from '@ebbcache/commands';
import type { Evictor } from '../eviction/evictor';
import { countNamedExpiries, type WriteExpiry, writeDeadline } from '../expiry/deadline';
import { STRING_FORM } from '../key-type';
import { type Keyspace, NEVER } from '../keyspace';
import { NO_SLOT } from '../table/hash-index';
import type { Annotation } from '../tags/annotations';
import { checkedTags, NO_TAGS } from '../tags/check-tags';

export interface SetOptions extends WriteExpiry {
  keepTtl?: boolean | null;
  persist?: boolean | null;
  when?: 'NX' | 'XX' | null;
  ifValue?: string | null;
  tags?: readonly string[] | null;
  /** Seconds. */
  refreshAfter?: number | null;
  lease?: string | null;
}

export interface Entry {
  value: string | null;
  expiresAtMs: number | null;
}

const CANONICAL_INTEGER = /^(0|-?[1-9]\d*)$/;
const MAX_INTEGER_BYTES = String(Number.MIN_SAFE_INTEGER).length;

export function get(keyspace: Keyspace, key: string): string | null {
  const slot = keyspace.findForRead(key);
  if (slot === NO_SLOT) return null;
  keyspace.assertType(slot, 'STRING');
  keyspace.touch(slot);
  return keyspace.table.valueAt(slot);
}

/** As `get`, but a key of another type gives null. */
export function getIfString(keyspace: Keyspace, key: string): string | null {
  const slot = keyspace.findForRead(key);
  if (slot === NO_SLOT) return null;
  keyspace.touch(slot);
  return keyspace.typeOf(slot) === 'STRING' ? keyspace.table.valueAt(slot) : null;
}

export function entry(keyspace: Keyspace, key: string): Entry {
  const slot = keyspace.findForRead(key);
  if (slot === NO_SLOT) return { value: null, expiresAtMs: null };
  keyspace.assertType(slot, 'STRING');
  keyspace.touch(slot);
  return { value: keyspace.table.valueAt(slot), expiresAtMs: keyspace.expiresAtMsOf(slot) };
}

export function set(keyspace: Keyspace, evictor: Evictor, key: string, value: string, options: SetOptions): boolean {
  assertSetOptions(options);
  const valueBytes = measureValue(value, keyspace.settings.maxEntrySize);
  let deadlineMs = writeDeadline(keyspace, options);
  const annotation = annotationFrom(options, keyspace.time.nowMs);
  const slot = keyspace.find(key);
  const isLeaseLost = options.lease != null && !keyspace.leases.admits(key, options.lease, annotation?.tags ?? NO_TAGS);
  if (isLeaseLost || !conditionsHold(keyspace, slot, options)) {
    if (slot !== NO_SLOT) keyspace.touch(slot);
    return false;
  }
  if (deadlineMs <= keyspace.time.nowMs) {
    if (slot !== NO_SLOT) keyspace.remove(slot, 'EXPIRED');
    keyspace.leases.end(key);
    return true;
  }
  if (options.persist) deadlineMs = NEVER;
  else if (options.keepTtl && slot !== NO_SLOT) deadlineMs = keyspace.deadlineOf(slot);
  store(keyspace, evictor, slot, value, valueBytes, deadlineMs, annotation);
  return true;
}

export function incr(keyspace: Keyspace, evictor: Evictor, key: string, by: number, ttl?: number | null): number {
  const newKeyDeadlineMs = writeDeadline(keyspace, { ttl });
  const slot = keyspace.find(key);
  const count = (slot === NO_SLOT ? 0 : readInteger(keyspace, slot)) + by;
  if (!Number.isSafeInteger(count)) throw countOutOfRange();
  const value = String(count);
  if (slot === NO_SLOT) store(keyspace, evictor, slot, value, value.length, newKeyDeadlineMs, undefined);
  else store(keyspace, evictor, slot, value, value.length, keyspace.deadlineOf(slot), keyspace.annotationOf(slot));
  return count;
}

export function notAnInteger(): CacheError {
  return new CacheError('NOT_AN_INTEGER', 'The value is not a plain decimal integer within ±(2^53 − 1).');
}

export function countOutOfRange(): CacheError {
  return new CacheError('NOT_AN_INTEGER', 'The result would be outside ±(2^53 − 1).');
}

function store(
  keyspace: Keyspace,
  evictor: Evictor,
  found: number,
  value: string,
  valueBytes: number,
  deadlineMs: number,
  annotation: Annotation | undefined,
): void {
  const demand = annotation && keyspace.annotations.demandOf(keyspace.probe.length, annotation);
  const slot = keyspace.place(evictor.makeRoom(found, valueBytes, demand), STRING_FORM, valueBytes, deadlineMs);
  keyspace.table.writeValue(slot, value);
  if (annotation) keyspace.annotate(slot, annotation);
  keyspace.observers.written(slot);
  evictor.settle();
}

function annotationFrom({ tags, refreshAfter }: SetOptions, nowMs: number): Annotation | undefined {
  if (refreshAfter == null) return tags?.length ? { tags: checkedTags(tags), refreshAtMs: null } : undefined;
  if (refreshAfter <= 0) throw badInput(`refreshAfter must be above 0, and is ${refreshAfter}.`);
  return { tags: checkedTags(tags), refreshAtMs: nowMs + refreshAfter * 1000 };
}

export function assertSetOptions(options: SetOptions): void {
  if (countNamedExpiries(options) + Number(options.keepTtl === true) + Number(options.persist === true) > 1) {
    throw badInput('set takes at most one of ttl, ttlMs, expiresAt, keepTtl and persist.');
  }
  if (options.ifValue == null) return;
  if (options.when === 'NX') throw badInput('ifValue needs the key to exist, so it cannot go with NX.');
  assertUnicode(options.ifValue, 'ifValue');
}

/** The bytes of a value that may be stored. */
export function measureValue(value: string, maxEntrySize: number): number {
  const valueBytes = Buffer.byteLength(value);
  if (valueBytes > maxEntrySize) {
    throw new CacheError('TOO_LARGE', `The value is ${valueBytes} bytes; maxEntrySize is ${maxEntrySize} bytes.`);
  }
  assertUnicode(value, 'value');
  return valueBytes;
}

function conditionsHold(keyspace: Keyspace, slot: number, { when, ifValue }: SetOptions): boolean {
  if (slot === NO_SLOT) return when !== 'XX' && ifValue == null;
  if (ifValue == null) return when !== 'NX';
  keyspace.assertType(slot, 'STRING');
  const { table } = keyspace;
  return table.valueBytesOf(slot) === Buffer.byteLength(ifValue) && table.valueAt(slot) === ifValue;
}

function readInteger(keyspace: Keyspace, slot: number): number {
  keyspace.assertType(slot, 'STRING');
  const { table } = keyspace;
  const text = table.valueBytesOf(slot) <= MAX_INTEGER_BYTES ? table.valueAt(slot) : '';
  if (!CANONICAL_INTEGER.test(text) || !Number.isSafeInteger(Number(text))) {
    throw notAnInteger();
  }
  return Number(text);
}
