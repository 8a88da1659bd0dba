import type { ContainerType, StoredMember } from '@ebbcache/commands';
import type { Cut, Edit, KeyChange } from '@ebbcache/store';
import { addingMembers, batchesOf, type Command, namesOf, settingDeadline, settingString } from '../key-writes';

/** Up to this many members, a command may share an atomic operation with 99 others. */
const SMALL_MEMBER_COUNT = 100;

/** One thing to do to a key on the target. */
export type Action =
  | {
      readonly command: Command;
      /** It may share a round trip with its neighbours. */
      readonly isSmall: boolean;
      /** False from it means that the key is not there, though it should be. */
      readonly findsKey?: true;
    }
  /** No command removes between two members, so their ranks are asked for first. */
  | { readonly cut: Cut };

/**
 * What brings one key on the target up to date, in order. A new value or a delete makes all before it needless.
 *
 * The target lags, so a key can expire there just before word comes that its deadline was put off. Each edit is therefore
 * followed by the deadline that it was made under, which leaves the key right or missing and never in part, and each new
 * deadline tells which.
 */
export class KeyPlan {
  /** The key goes before the actions. Many such deletes share one command. */
  startsWithDelete = false;
  readonly actions: Action[] = [];
  private deadlineOfEdits: Action | undefined;

  constructor(readonly key: string) {}

  add(change: KeyChange, nowMs: number): void {
    const { key, actions } = this;
    if (change.kind === 'EDIT') {
      if (this.deadlineOfEdits && actions.at(-1) === this.deadlineOfEdits) actions.pop();
      for (const action of actionsOf(key, change.type, change.edit)) actions.push(action);
      if (change.expiresAtMs === null) return;
      this.deadlineOfEdits = { command: settingDeadline(key, change.expiresAtMs), isSmall: true };
      actions.push(this.deadlineOfEdits);
    } else if (change.kind === 'DEADLINE') {
      actions.push({ command: settingDeadline(key, change.expiresAtMs), isSmall: true, findsKey: true });
    } else {
      actions.length = 0;
      this.startsWithDelete = change.kind !== 'STRING';
      if (change.kind !== 'STRING') return;
      const { tags, refreshAtMs = null } = change.annotation ?? {};
      // It is in whole seconds, and at least one.
      const refreshAfter = refreshAtMs === null ? null : Math.max(1, Math.round((refreshAtMs - nowMs) / 1000));
      const command = settingString(key, change.value, change.expiresAtMs, {
        tags,
        refreshAfter,
        costMs: change.costMs,
      });
      actions.push({ command, isSmall: false });
    }
  }
}

function* actionsOf(key: string, type: ContainerType, edit: Edit): Iterable<Action> {
  if (edit.op === 'cut') yield { cut: edit };
  else if (edit.op === 'drop') {
    const { value, count, index } = edit;
    yield { command: { name: 'lrem', args: { key, value, count, index } }, isSmall: false };
  } else if (edit.op === 'set') {
    yield { command: { name: 'lset', args: { key, index: edit.position, value: edit.item } }, isSmall: false };
  } else if (edit.op === 'trim') {
    const command: Command = { name: 'ltrim', args: { key, start: edit.left, stop: -1 - edit.right } };
    yield { command, isSmall: edit.left + edit.right <= SMALL_MEMBER_COUNT };
  } else {
    const members = edit.op === 'put' ? edit.members : edit.op === 'push' ? edit.items : edit.names;
    for (const batch of batchesOf(members as Iterable<StoredMember | string>)) {
      yield { command: commandOf(key, type, edit, batch), isSmall: batch.length <= SMALL_MEMBER_COUNT };
    }
  }
}

function commandOf(key: string, type: ContainerType, edit: Edit, batch: StoredMember[]): Command {
  if (edit.op === 'push' && edit.side === 'left') return { name: 'lpush', args: { key, values: namesOf(batch) } };
  if (edit.op !== 'remove') return addingMembers(key, type, batch);
  if (type === 'HASH') return { name: 'hdel', args: { key, fields: namesOf(batch) } };
  return { name: type === 'SET' ? 'srem' : 'zrem', args: { key, members: namesOf(batch) } };
}
