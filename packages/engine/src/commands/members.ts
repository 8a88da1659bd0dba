import type { ContainerType } from '@ebbcache/commands';
import { applyEdit, type Container, openContainer, type Target } from '../containers/apply-edit';
import type { Edit, Member } from '../containers/edit';
import { writeDeadline } from '../expiry/deadline';
import type { Keyspace } from '../keyspace';
import { NO_SLOT } from '../table/hash-index';
import type { CommandContext } from './context';

// What the commands of all containers share.

/** The containers whose members are found by name. */
type NamedType = Exclude<ContainerType, 'LIST'>;

/** Counts a hit or a miss, and an access. */
export function openForRead(keyspace: Keyspace, key: string, type: ContainerType): Container {
  const { slot, container } = openContainer(keyspace, keyspace.findForRead(key), type);
  if (slot !== NO_SLOT) keyspace.touch(slot);
  return container;
}

export function openForWrite(keyspace: Keyspace, key: string, type: ContainerType): Target {
  return openContainer(keyspace, keyspace.find(key), type);
}

/** Returns how many members there are afterwards. */
export function write({ keyspace, evictor }: CommandContext, target: Target, edit: Edit): number {
  const deadlineMs = target.slot === NO_SLOT ? writeDeadline(keyspace, {}) : keyspace.deadlineOf(target.slot);
  return applyEdit(keyspace, evictor, target, edit, deadlineMs);
}

/** Returns how many were new. Of members with one name, the last counts. */
export function putMembers(context: CommandContext, key: string, type: NamedType, given: readonly Member[]): number {
  const target = openForWrite(context.keyspace, key, type);
  const sizeBefore = target.container.size;
  return write(context, target, { op: 'put', members: [...new Map(given)] }) - sizeBefore;
}

/** Returns how many were there. */
export function removeMembers(context: CommandContext, key: string, type: NamedType, names: readonly string[]): number {
  const target = openForWrite(context.keyspace, key, type);
  const sizeBefore = target.container.size;
  return sizeBefore - write(context, target, { op: 'remove', names: [...new Set(names)] });
}
