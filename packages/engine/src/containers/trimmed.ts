import type { Keyspace } from '../keyspace';
import { WORK } from '../step-budget';
import type { LargeContainer } from './large-container';

// A trim takes effect at once, and its items are freed afterwards. Until then the key pays for them.

const ITEMS_PER_STEP = 128;

/** The list's key is in `slot`, and is the one last looked up. */
export function freeTrimmed(keyspace: Keyspace, slot: number, list: LargeContainer, maxItems: number): void {
  const { keysOfTrimmed } = keyspace.large;
  const costBeforeBytes = list.costBytes;
  keyspace.budget.spend(list.freeTrimmed(maxItems) * WORK.member);
  keyspace.charge(slot, list.costBytes - costBeforeBytes);
  if (list.storedCount === list.size) keysOfTrimmed.delete(list);
  else if (!keysOfTrimmed.has(list)) keysOfTrimmed.set(list, keyspace.probe.text());
}

/** Frees a few items of this list or, with none given, of any. False if there were none. */
export function freeTrimmedStep(keyspace: Keyspace, given?: LargeContainer): boolean {
  const keysOfTrimmed = keyspace.largeIfAny?.keysOfTrimmed;
  const list = given ?? keysOfTrimmed?.keys().next().value;
  const key = list && keysOfTrimmed?.get(list);
  if (!list || key === undefined) return false;
  freeTrimmed(keyspace, keyspace.table.index.find(keyspace.probe.load(key)), list, ITEMS_PER_STEP);
  return true;
}
