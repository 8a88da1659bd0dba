import {
  type ArgsOf,
  CacheError,
  type Caller,
  countOutOfRange,
  notAnInteger,
  type Sliced,
  settle,
  type Text,
} from '@ebbcache/commands';
import { NEVER, writeDeadline } from '../expiry/deadline';
import { STRING_FORM } from '../key-type';
import type { Keyspace } from '../keyspace';
import { WORK } from '../step-budget';
import { NO_SLOT } from '../table/hash-index';
import { type Annotation, distinctTags, NO_TAGS } from '../tags/annotations';
import type { CommandContext, SomeCommands } from './context';

type SetArgs = ArgsOf<'set'>;

const CANONICAL_INTEGER = /^(0|-?[1-9]\d*)$/;
const MAX_INTEGER_BYTES = String(Number.MIN_SAFE_INTEGER).length;
const ORDINARY_READ_WORK = 2048 * WORK.perReadByte;
/** A value of 1 KiB that evicts one key. */
const ORDINARY_WRITE_WORK = 12;

export const STRING_COMMANDS = {
  get({ keyspace }, { key }, caller) {
    const slot = keyspace.findForRead(key);
    return slot === NO_SLOT ? null : readString(keyspace, slot, caller);
  },

  *getMany({ keyspace }, { keys }, caller) {
    const { budget, table } = keyspace;
    const values: (Text | null)[] = [];
    for (const key of keys) {
      if (budget.isSpent) yield;
      budget.allow(ORDINARY_READ_WORK);
      const slot = keyspace.findForRead(key);
      if (slot !== NO_SLOT && keyspace.typeOf(slot) === 'STRING') {
        budget.spend(table.valueBytesOf(slot) * WORK.perReadByte);
        values.push(readString(keyspace, slot, caller));
      } else {
        if (slot !== NO_SLOT) keyspace.touch(slot);
        values.push(null);
      }
    }
    return values;
  },

  entry({ keyspace }, { key }, caller) {
    const slot = keyspace.findForRead(key);
    if (slot === NO_SLOT) return { key, value: null, expiresAtMs: null };
    return { key, value: readString(keyspace, slot, caller), expiresAtMs: keyspace.expiresAtMsOf(slot) };
  },

  set,

  *setMany(context, { entries }): Sliced<(boolean | CacheError)[]> {
    const { budget } = context.keyspace;
    const results: (boolean | CacheError)[] = [];
    for (const entry of entries) {
      if (budget.isSpent) yield;
      budget.allow(ORDINARY_WRITE_WORK);
      try {
        const outcome = entry instanceof CacheError ? entry : context.evictor.withRoom(() => set(context, entry));
        results.push(typeof outcome === 'boolean' ? outcome : yield* settle<boolean | CacheError>(outcome));
      } catch (error) {
        if (!(error instanceof CacheError)) throw error;
        results.push(error);
      }
    }
    return results;
  },

  incr(context, { key, by, ttl }) {
    const { keyspace } = context;
    const newKeyDeadlineMs = writeDeadline(keyspace, { ttl });
    const slot = keyspace.find(key);
    const count = (slot === NO_SLOT ? 0 : readInteger(keyspace, slot)) + by;
    if (!Number.isSafeInteger(count)) throw countOutOfRange();
    if (slot === NO_SLOT) store(context, slot, String(count), newKeyDeadlineMs, undefined);
    else store(context, slot, String(count), keyspace.deadlineOf(slot), keyspace.annotationOf(slot));
    return count;
  },
} satisfies SomeCommands;

/** Counts as an access. */
export function readString(keyspace: Keyspace, slot: number, { reply }: Caller): Text {
  keyspace.assertType(slot, 'STRING');
  keyspace.touch(slot);
  reply.reserve(keyspace.table.valueBytesOf(slot));
  return keyspace.table.valueTextAt(slot);
}

function set(context: CommandContext, args: SetArgs): boolean {
  const { keyspace } = context;
  const { key, lease } = args;
  let deadlineMs = writeDeadline(keyspace, args);
  const annotation = annotationFrom(args, keyspace.time.nowMs);
  const slot = keyspace.find(key);
  const isLeaseLost = lease != null && !keyspace.leases.admits(key, lease, annotation?.tags ?? NO_TAGS);
  if (isLeaseLost || !conditionsHold(keyspace, slot, args)) {
    if (slot !== NO_SLOT) keyspace.touch(slot);
    return false;
  }
  if (deadlineMs <= keyspace.time.nowMs) {
    if (slot !== NO_SLOT) keyspace.remove(slot, 'EXPIRED');
    keyspace.leases.end(key);
    return true;
  }
  if (args.persist) deadlineMs = NEVER;
  else if (args.keepTtl && slot !== NO_SLOT) deadlineMs = keyspace.deadlineOf(slot);
  store(context, slot, args.value, deadlineMs, annotation);
  return true;
}

function store(
  { keyspace, evictor }: CommandContext,
  found: number,
  value: string,
  deadlineMs: number,
  annotation: Annotation | undefined,
): void {
  const valueBytes = Buffer.byteLength(value);
  const demand = annotation && keyspace.annotations.demandOf(keyspace.probe.length, annotation);
  const slot = keyspace.place(evictor.makeRoom(found, valueBytes, demand), STRING_FORM, valueBytes, deadlineMs);
  keyspace.table.writeValue(slot, value);
  keyspace.budget.spend(valueBytes * WORK.perWrittenByte);
  if (annotation) keyspace.annotate(slot, annotation);
  keyspace.observers.written(slot);
  evictor.settle();
}

function annotationFrom({ tags, refreshAfter }: SetArgs, nowMs: number): Annotation | undefined {
  if (refreshAfter == null && !tags?.length) return undefined;
  return { tags: distinctTags(tags), refreshAtMs: refreshAfter == null ? null : nowMs + refreshAfter * 1000 };
}

function conditionsHold(keyspace: Keyspace, slot: number, { when, ifValue }: SetArgs): boolean {
  if (slot === NO_SLOT) return when !== 'XX' && ifValue == null;
  if (ifValue == null) return when !== 'NX';
  keyspace.assertType(slot, 'STRING');
  const { table } = keyspace;
  if (table.valueBytesOf(slot) !== Buffer.byteLength(ifValue)) return false;
  const value = table.valueTextAt(slot);
  return typeof value === 'string' ? value === ifValue : value.equals(Buffer.from(ifValue));
}

function readInteger(keyspace: Keyspace, slot: number): number {
  keyspace.assertType(slot, 'STRING');
  const { table } = keyspace;
  const text = table.valueBytesOf(slot) <= MAX_INTEGER_BYTES ? table.valueAt(slot) : '';
  if (!CANONICAL_INTEGER.test(text) || !Number.isSafeInteger(Number(text))) throw notAnInteger();
  return Number(text);
}
