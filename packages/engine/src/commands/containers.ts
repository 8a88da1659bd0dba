import { assertName, assertUnicode, badInput, type ContainerType } from '@ebbcache/commands';
import { applyEdit, openContainer, type Target } from '../containers/apply-edit';
import type { ContainerView, Edit, Member, Side } from '../containers/edit';
import type { Evictor } from '../eviction/evictor';
import { writeDeadline } from '../expiry/deadline';
import type { Keyspace } from '../keyspace';
import { NO_SLOT } from '../table/hash-index';
import type { ReplyMeter } from './reply-meter';

/** The containers whose members are found by name. */
export type NamedType = Exclude<ContainerType, 'LIST'>;

/** Positions as in Redis: both ends count, and negative ones are from the end. */
export interface Range {
  start: number;
  stop: number;
  /** Counts from the highest score down. */
  rev?: boolean;
}

export function countMembers(keyspace: Keyspace, key: string, type: ContainerType): number {
  return read(keyspace, key, type).size;
}

export function readMember(keyspace: Keyspace, key: string, type: NamedType, name: string): string | number | null {
  assertMemberName(type, name);
  return read(keyspace, key, type).payloadOf(name) ?? null;
}

export function readMembers(
  keyspace: Keyspace,
  key: string,
  type: ContainerType,
  range: Range,
  meter?: ReplyMeter,
): Member[] {
  const container = read(keyspace, key, type);
  const [start, end] = positions(range, container.size);
  const members: Member[] = [];
  for (const member of range.rev
    ? container.slice(container.size - end, container.size - start)
    : container.slice(start, end)) {
    meter?.charge(member[0]);
    if (type === 'HASH') meter?.charge(member[1] as string);
    members.push(member);
  }
  return range.rev ? members.reverse() : members;
}

/** Returns how many were new. Of members with one name, the last counts. */
export function putMembers(
  keyspace: Keyspace,
  evictor: Evictor,
  key: string,
  type: NamedType,
  given: readonly Member[],
): number {
  const members = [...new Map(given.map((member) => checkedMember(type, member)))];
  const target = openContainer(keyspace, keyspace.find(key), type);
  const sizeBefore = target.container.size;
  return write(keyspace, evictor, target, { op: 'put', members }) - sizeBefore;
}

/** Returns how many were there. */
export function removeMembers(
  keyspace: Keyspace,
  evictor: Evictor,
  key: string,
  type: NamedType,
  given: readonly string[],
): number {
  for (const name of given) assertMemberName(type, name);
  const target = openContainer(keyspace, keyspace.find(key), type);
  const sizeBefore = target.container.size;
  return sizeBefore - write(keyspace, evictor, target, { op: 'remove', names: [...new Set(given)] });
}

/** Returns the list's new length. */
export function push(keyspace: Keyspace, evictor: Evictor, key: string, side: Side, items: readonly string[]): number {
  for (const item of items) assertUnicode(item, 'value');
  return write(keyspace, evictor, openContainer(keyspace, keyspace.find(key), 'LIST'), { op: 'push', side, items });
}

export function pop(keyspace: Keyspace, evictor: Evictor, key: string, side: Side, meter?: ReplyMeter): string | null {
  const target = openContainer(keyspace, keyspace.find(key), 'LIST');
  if (target.container.size === 0) return null;
  const position = side === 'left' ? 0 : target.container.size - 1;
  const [[item]] = target.container.slice(position, position + 1);
  // Before the item goes, so that a reply with no room for it does not lose it.
  meter?.charge(item);
  write(keyspace, evictor, target, { op: 'trim', left: Number(side === 'left'), right: Number(side === 'right') });
  return item;
}

export function trim(keyspace: Keyspace, evictor: Evictor, key: string, range: Range): void {
  const target = openContainer(keyspace, keyspace.find(key), 'LIST');
  const [start, end] = positions(range, target.container.size);
  if (start < end) write(keyspace, evictor, target, { op: 'trim', left: start, right: target.container.size - end });
  else if (target.slot !== NO_SLOT) keyspace.remove(target.slot, 'DELETED');
}

function read(keyspace: Keyspace, key: string, type: ContainerType): ContainerView {
  const { slot, container } = openContainer(keyspace, keyspace.findForRead(key), type);
  if (slot !== NO_SLOT) keyspace.touch(slot);
  return container;
}

function write(keyspace: Keyspace, evictor: Evictor, target: Target, edit: Edit): number {
  const deadlineMs = target.slot === NO_SLOT ? writeDeadline(keyspace, {}) : keyspace.deadlineOf(target.slot);
  return applyEdit(keyspace, evictor, target, edit, deadlineMs);
}

/** The first position, and the one after the last. */
export function positions({ start, stop }: Range, size: number): [number, number] {
  const first = Math.max(0, start < 0 ? size + start : start);
  const end = Math.min(size, (stop < 0 ? size + stop : stop) + 1);
  return first < end ? [first, end] : [0, 0];
}

export function assertMemberName(type: NamedType, name: string): void {
  if (type === 'HASH') assertName(name, 'field');
  else assertUnicode(name, 'member');
}

export function checkedMember(type: NamedType, [name, payload]: Member): Member {
  assertMemberName(type, name);
  if (typeof payload === 'string') {
    assertUnicode(payload, 'value');
    return [name, payload];
  }
  if (!Number.isFinite(payload)) throw badInput(`A score must be a finite number, and one is ${payload}.`);
  // Turns -0 into 0, as JSON would.
  return [name, payload + 0];
}
