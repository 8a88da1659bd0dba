import type { Keyspace } from '../keyspace';
import { WORK } from '../step-budget';
import type { LargeContainer } from './large-container';

// A list's trim or a sorted set's cut takes effect at once, and its members are freed afterwards. Until then the key pays for them.

const ITEMS_PER_STEP = 128;

/** The container's key is in `slot`, and is the one last looked up. */
export function freeTrimmed(keyspace: Keyspace, slot: number, container: LargeContainer, maxItems: number): void {
  const { keysOfTrimmed } = keyspace.large;
  const costBeforeBytes = container.costBytes;
  keyspace.budget.spend(container.freeTrimmed(maxItems) * WORK.member);
  keyspace.charge(slot, container.costBytes - costBeforeBytes);
  if (container.storedCount === container.size) keysOfTrimmed.delete(container);
  else if (!keysOfTrimmed.has(container)) keysOfTrimmed.set(container, keyspace.probe.text());
}

/** Frees a few items of this container or, with none given, of any. False if there were none. */
export function freeTrimmedStep(keyspace: Keyspace, given?: LargeContainer): boolean {
  const keysOfTrimmed = keyspace.largeIfAny?.keysOfTrimmed;
  const container = given ?? keysOfTrimmed?.keys().next().value;
  const key = container && keysOfTrimmed?.get(container);
  if (!container || key === undefined) return false;
  freeTrimmed(keyspace, keyspace.table.index.find(keyspace.probe.load(key)), container, ITEMS_PER_STEP);
  return true;
}
